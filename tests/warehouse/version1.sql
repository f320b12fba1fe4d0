-- A warehouse of format version 1, holding a simulated cohort and one study. Frozen: never edit it.

CREATE TABLE audit_findings(cohort VARCHAR NOT NULL, "source" VARCHAR NOT NULL, auc DOUBLE, is_shortcut BOOLEAN, finding VARCHAR, "action" VARCHAR, subject VARCHAR, p_value DOUBLE, count BIGINT);
CREATE TABLE cells(cohort_number INTEGER NOT NULL, row_number INTEGER NOT NULL, marker_number INTEGER NOT NULL, "value" DOUBLE, censoring TINYINT NOT NULL);
CREATE TABLE cohort_files(cohort VARCHAR NOT NULL, file VARCHAR, sha256 VARCHAR, bytes BIGINT);
CREATE TABLE cohort_notes(cohort VARCHAR NOT NULL, kind VARCHAR, count BIGINT, reason VARCHAR);
CREATE TABLE cohorts(cohort VARCHAR NOT NULL, cohort_number INTEGER NOT NULL, ingested_at TIMESTAMP, fingerprint VARCHAR, is_simulated BOOLEAN, spec VARCHAR, versions JSON);
CREATE TABLE commit_tickets(ticket VARCHAR NOT NULL);
CREATE TABLE comparisons(study VARCHAR NOT NULL, subgroup VARCHAR NOT NULL, model VARCHAR NOT NULL, versus VARCHAR NOT NULL, metric VARCHAR NOT NULL, difference DOUBLE, low DOUBLE, high DOUBLE, p_value DOUBLE, "method" VARCHAR, note VARCHAR);
CREATE TABLE confusion(study VARCHAR NOT NULL, model VARCHAR NOT NULL, subgroup VARCHAR NOT NULL, tp DOUBLE, fn DOUBLE, fp DOUBLE, tn DOUBLE);
CREATE TABLE diagnostics(study VARCHAR NOT NULL, model VARCHAR, subgroup VARCHAR, repeat INTEGER, fold INTEGER, "name" VARCHAR NOT NULL, "position" INTEGER NOT NULL, "content" JSON NOT NULL);
CREATE TABLE estimates(study VARCHAR NOT NULL, model VARCHAR NOT NULL, subgroup VARCHAR NOT NULL, metric VARCHAR NOT NULL, "value" DOUBLE, low DOUBLE, high DOUBLE, "method" VARCHAR, note VARCHAR);
CREATE TABLE fold_assignments(study VARCHAR NOT NULL, repeat INTEGER NOT NULL, sample_id VARCHAR NOT NULL, fold INTEGER);
CREATE TABLE kept_samples(study VARCHAR NOT NULL, repeat INTEGER NOT NULL, fold INTEGER NOT NULL, sample_id VARCHAR NOT NULL);
CREATE TABLE markers(cohort VARCHAR NOT NULL, marker VARCHAR NOT NULL, unit VARCHAR, marker_number INTEGER NOT NULL);
CREATE TABLE migrations("version" INTEGER NOT NULL, applied_at TIMESTAMP);
CREATE TABLE origin_predictions(study VARCHAR NOT NULL, model VARCHAR NOT NULL, repeat INTEGER NOT NULL, fold INTEGER NOT NULL, sample_id VARCHAR NOT NULL, cancer_type VARCHAR NOT NULL, probability DOUBLE NOT NULL);
CREATE TABLE predictions(study VARCHAR NOT NULL, model VARCHAR NOT NULL, repeat INTEGER NOT NULL, fold INTEGER NOT NULL, sample_id VARCHAR NOT NULL, score DOUBLE NOT NULL, threshold DOUBLE NOT NULL, is_positive BOOLEAN NOT NULL, risk DOUBLE);
CREATE TABLE sample_attributes(cohort VARCHAR NOT NULL, sample_id VARCHAR NOT NULL, "attribute" VARCHAR NOT NULL, "value" VARCHAR);
CREATE TABLE samples(cohort VARCHAR NOT NULL, sample_id VARCHAR NOT NULL, person_id VARCHAR NOT NULL, is_case BOOLEAN NOT NULL, cancer_type VARCHAR, stage VARCHAR, sex VARCHAR, age DOUBLE, batch VARCHAR, batch_is_inferred BOOLEAN, outcome VARCHAR, row_number INTEGER NOT NULL);
CREATE TABLE studies(study VARCHAR NOT NULL, parent VARCHAR, kind VARCHAR, cohort VARCHAR NOT NULL, trained_on VARCHAR, task VARCHAR, protocol VARCHAR, is_published BOOLEAN, is_simulated BOOLEAN, evaluation VARCHAR, verdict VARCHAR, held_out VARCHAR, folds INTEGER, repeats INTEGER, test_share DOUBLE, undersample DOUBLE, seed BIGINT, specificity DOUBLE, prevalence DOUBLE, notes VARCHAR[], design JSON, versions JSON, created_at TIMESTAMP);
CREATE TABLE study_models(study VARCHAR NOT NULL, model VARCHAR NOT NULL, plugin VARCHAR, markers VARCHAR[], package VARCHAR, "options" JSON, is_baseline BOOLEAN, is_selectable BOOLEAN, cut VARCHAR, notes VARCHAR[], "error" VARCHAR);
CREATE TABLE study_samples(study VARCHAR NOT NULL, sample_id VARCHAR NOT NULL, person_id VARCHAR NOT NULL, subgroup VARCHAR NOT NULL, "label" VARCHAR NOT NULL, stratum VARCHAR NOT NULL, unit VARCHAR NOT NULL);
CREATE TABLE view_set(fingerprint VARCHAR NOT NULL);

INSERT INTO audit_findings VALUES
('simulated', 'limits', NULL, 'false', 'Simulated data. No marker has more than one limit of detection on a side.', 'Censored cells are collapsed to one value, and a marker whose limit tracks the outcome is clamped to the limit of the usual plate.', NULL, NULL, '0'),
('simulated', 'batch', NULL, 'false', 'Simulated data. The cohort has no batches to compare.', 'Folds are dealt by person. If samples came from several plates or sites, ingest with --batch.', NULL, NULL, '0'),
('simulated', 'missingness', NULL, 'false', 'Simulated data. No cell is missing.', 'Missing cells are filled with draws from the training controls, so a gap looks like a control.', NULL, NULL, '0'),
('simulated', 'demographics', '0.5', 'false', 'Simulated data. There is no clear sign of the outcome in age (AUC 0.500).', 'Age and sex are not inputs unless asked for, and appear as a baseline. Markers that follow them can still gain: compare the AUC with the AUC within age and sex.', NULL, '0.5', NULL),
('simulated', 'identifiers', '1.0', 'false', 'Simulated data. Samples are numbered by outcome, which no model sees.', 'Identifiers are never inputs.', NULL, '0.02077003350494258', '1'),
('simulated', 'row_order', '1.0', 'false', 'Simulated data. There is no clear sign of the outcome in the order of the rows (AUC 1.000).', 'Row order is never an input, and folds do not follow it.', NULL, '0.02077003350494258', NULL),
('simulated', 'duplicates', NULL, 'false', 'Simulated data. No two samples agree more closely than chance explains.', 'Samples with identical results are dealt as one person, so none is tested on its own copy.', NULL, NULL, '0'),
('simulated', 'separation', '0.9444444444444445', 'false', 'Simulated data. No marker is clearly too good to be real. The best is AFP (AUC 0.944).', 'A marker stays an input however well it does. If one records the diagnosis or was measured differently in cases, ingest again with --ignore.', 'AFP', NULL, '0');

INSERT INTO cells VALUES
('1', '1', '1', '0.5', '-1'),
('1', '2', '1', '7.51', '0'),
('1', '3', '1', '1.84', '0'),
('1', '4', '1', '1.27', '0'),
('1', '5', '1', '1.96', '0'),
('1', '6', '1', '3.33', '0'),
('1', '7', '1', '0.6', '0'),
('1', '8', '1', '1.3', '0'),
('1', '9', '1', '0.79', '0'),
('1', '10', '1', '0.98', '0'),
('1', '11', '1', '1.08', '0'),
('1', '12', '1', '1.23', '0'),
('1', '1', '2', '4.1', '0'),
('1', '2', '2', '7.71', '0'),
('1', '3', '2', '2.39', '0'),
('1', '4', '2', '10.66', '0'),
('1', '5', '2', '1.4', '0'),
('1', '6', '2', '3.86', '0'),
('1', '7', '2', '2.47', '0'),
('1', '8', '2', '1.1', '0'),
('1', '9', '2', '0.48', '0'),
('1', '10', '2', '0.4', '0'),
('1', '11', '2', '0.63', '0'),
('1', '12', '2', '1.25', '0');

INSERT INTO cohort_files VALUES
('simulated', 'simulated.csv', '53e202a32312d51418f0a19dc15975c5d42f1b248c05609321890403972aab38', '507');

INSERT INTO cohort_notes VALUES
('simulated', 'note', '2', 'Columns were recognised: sample_id as id, age as age.'),
('simulated', 'columns_left_out', '2', 'Text, kept as attributes: data_source, clinic note.');

INSERT INTO cohorts VALUES
('simulated', '1', '2027-01-04 22:29:20.858839', '5d8b568644d0e411c94beba769fffa1d427f63411d724f8783effa79d36e1e0e', 'true', 'outcome = "diagnosis"
case = [
    "cancer",
]
', '{"python": "3.11.7", "oncosift": "0.1.0", "duckdb": "2.0.1", "polars": "2.2.0", "pandera": "0.37.1", "pyarrow": "27.0.0", "numpy": "2.4.6", "scipy": "1.17.1", "scikit-learn": "1.9.1", "lightgbm": "4.7.0", "xgboost-cpu": "3.2.0"}');

INSERT INTO confusion VALUES
('detection', 'logistic', 'all', '4.0', '2.0', '1.0', '5.0');

INSERT INTO diagnostics VALUES
('detection', 'logistic', 'all', '1', '1', 'marker_importance', '1', '{"marker": "AFP", "rows": 4, "importance": 1.2127955290750916, "cases": 2, "case_total": 0.9061306495045692}'),
('detection', 'logistic', 'all', '1', '1', 'marker_importance', '2', '{"marker": "CEA", "rows": 4, "importance": 0.16715192278136143, "cases": 2, "case_total": 0.44162016372084745}'),
('detection', 'logistic', 'all', '1', '2', 'marker_importance', '1', '{"marker": "CEA", "rows": 4, "importance": 2.803223571405467, "cases": 2, "case_total": 1.3257030041257085}'),
('detection', 'logistic', 'all', '1', '2', 'marker_importance', '2', '{"marker": "AFP", "rows": 4, "importance": 1.3781916586964509, "cases": 2, "case_total": 3.1233458036972905}'),
('detection', 'logistic', 'all', '1', '3', 'marker_importance', '1', '{"marker": "AFP", "rows": 4, "importance": 1.232263191739861, "cases": 2, "case_total": 2.165715826345362}'),
('detection', 'logistic', 'all', '1', '3', 'marker_importance', '2', '{"marker": "CEA", "rows": 4, "importance": 0.1287521098376006, "cases": 2, "case_total": 0.06947299140518766}');

INSERT INTO estimates VALUES
('detection', 'logistic', 'all', 'auc', '0.6944444444444445', '0.34839650081947515', '1.0', 'DeLong', NULL),
('detection', 'logistic', 'all', 'partial_auc', '0.07777777777777775', '0.0', '0.19999999999999996', 'DeLong', 'From specificity 0.8 to 1, so at most 0.2.'),
('detection', 'logistic', 'all', 'sensitivity_at_specificity', '0.6666666666666666', '0.16666666666666663', '1.0', 'bootstrap by sample', NULL),
('detection', 'logistic', 'all', 'auc_within_batches', NULL, NULL, NULL, NULL, 'Not estimable: the samples are not in several batches.'),
('detection', 'logistic', 'all', 'auc_within_age_sex', '0.75', '0.004875282131610037', '1.0', 'DeLong', 'The cohort gives no sex.'),
('detection', 'logistic', 'all', 'calibration_slope', '0.7525310411680952', '-0.7237007038476411', '2.2287627861838315', 'Wald', NULL),
('detection', 'logistic', 'all', 'calibration_intercept', '-0.02100689745034405', '-1.3909256365964766', '1.3489118416957884', 'Wald', NULL),
('detection', 'logistic', 'all', 'brier', '0.20361979652862228', '0.08768461987260513', '0.31955497318463943', 'Wald', NULL);

INSERT INTO fold_assignments VALUES
('detection', '1', 'S00', '2'),
('detection', '1', 'S01', '2'),
('detection', '1', 'S02', '3'),
('detection', '1', 'S03', '3'),
('detection', '1', 'S04', '1'),
('detection', '1', 'S05', '1'),
('detection', '1', 'S06', '1'),
('detection', '1', 'S07', '1'),
('detection', '1', 'S08', '3'),
('detection', '1', 'S09', '2'),
('detection', '1', 'S10', '3'),
('detection', '1', 'S11', '2');

INSERT INTO kept_samples VALUES
('detection', '1', '1', 'S00'),
('detection', '1', '1', 'S01'),
('detection', '1', '1', 'S02'),
('detection', '1', '1', 'S03'),
('detection', '1', '1', 'S08'),
('detection', '1', '1', 'S09'),
('detection', '1', '1', 'S10'),
('detection', '1', '1', 'S11'),
('detection', '1', '2', 'S02'),
('detection', '1', '2', 'S03'),
('detection', '1', '2', 'S04'),
('detection', '1', '2', 'S05'),
('detection', '1', '2', 'S06'),
('detection', '1', '2', 'S07'),
('detection', '1', '2', 'S08'),
('detection', '1', '2', 'S10'),
('detection', '1', '3', 'S00'),
('detection', '1', '3', 'S01'),
('detection', '1', '3', 'S04'),
('detection', '1', '3', 'S05'),
('detection', '1', '3', 'S06'),
('detection', '1', '3', 'S07'),
('detection', '1', '3', 'S09'),
('detection', '1', '3', 'S11');

INSERT INTO markers VALUES
('simulated', 'CEA', 'ng/mL', '1'),
('simulated', 'AFP', 'ng/mL', '2');

INSERT INTO migrations VALUES
('1', '2027-01-04 22:29:20.977947');

INSERT INTO predictions VALUES
('detection', 'logistic', '1', '1', 'S04', '2.064978417695431', '1.4884136693406689', 'true', '0.5089799654092454'),
('detection', 'logistic', '1', '1', 'S05', '4.963890412596696', '1.4884136693406689', 'true', '0.7865536035883716'),
('detection', 'logistic', '1', '1', 'S06', '3.2211656680990832', '1.4884136693406689', 'true', '0.6322279110634471'),
('detection', 'logistic', '1', '1', 'S07', '1.3316105268502165', '1.4884136693406689', 'false', '0.4292420307424183'),
('detection', 'logistic', '1', '2', 'S00', '-1.2335766505805748', '1.4494771347540198', 'false', '0.1292008023062681'),
('detection', 'logistic', '1', '2', 'S01', '9.60217982090266', '1.4494771347540198', 'true', '0.9911378066655846'),
('detection', 'logistic', '1', '2', 'S09', '-0.8692381109873341', '1.4494771347540198', 'false', '0.15639718687547033'),
('detection', 'logistic', '1', '2', 'S11', '1.1030667893360053', '1.4494771347540198', 'false', '0.38239532089720785'),
('detection', 'logistic', '1', '3', 'S02', '1.0611958428361408', '1.1918358358776278', 'false', '0.5484758740720056'),
('detection', 'logistic', '1', '3', 'S03', '2.7279235309989693', '1.1918358358776278', 'true', '0.6706859486893649'),
('detection', 'logistic', '1', '3', 'S08', '-0.9588531531627655', '1.1918358358776278', 'false', '0.39369452650576453'),
('detection', 'logistic', '1', '3', 'S10', '-0.6065021326559418', '1.1918358358776278', 'false', '0.42005173941037516');

INSERT INTO sample_attributes VALUES
('simulated', 'S00', 'data_source', 'simulated'),
('simulated', 'S01', 'data_source', 'simulated'),
('simulated', 'S02', 'data_source', 'simulated'),
('simulated', 'S03', 'data_source', 'simulated'),
('simulated', 'S04', 'data_source', 'simulated'),
('simulated', 'S05', 'data_source', 'simulated'),
('simulated', 'S06', 'data_source', 'simulated'),
('simulated', 'S07', 'data_source', 'simulated'),
('simulated', 'S08', 'data_source', 'simulated'),
('simulated', 'S09', 'data_source', 'simulated'),
('simulated', 'S10', 'data_source', 'simulated'),
('simulated', 'S11', 'data_source', 'simulated'),
('simulated', 'S00', 'clinic note', 'a'),
('simulated', 'S01', 'clinic note', 'b'),
('simulated', 'S02', 'clinic note', 'a'),
('simulated', 'S03', 'clinic note', 'b'),
('simulated', 'S04', 'clinic note', 'a'),
('simulated', 'S05', 'clinic note', 'b'),
('simulated', 'S06', 'clinic note', 'a'),
('simulated', 'S07', 'clinic note', 'b'),
('simulated', 'S08', 'clinic note', 'a'),
('simulated', 'S09', 'clinic note', 'b'),
('simulated', 'S10', 'clinic note', 'a'),
('simulated', 'S11', 'clinic note', 'b');

INSERT INTO samples VALUES
('simulated', 'S00', 'S00', 'true', NULL, NULL, NULL, '74.0', NULL, 'false', 'cancer', '1'),
('simulated', 'S01', 'S01', 'true', NULL, NULL, NULL, '65.0', NULL, 'false', 'cancer', '2'),
('simulated', 'S02', 'S02', 'true', NULL, NULL, NULL, '60.0', NULL, 'false', 'cancer', '3'),
('simulated', 'S03', 'S03', 'true', NULL, NULL, NULL, '50.0', NULL, 'false', 'cancer', '4'),
('simulated', 'S04', 'S04', 'true', NULL, NULL, NULL, '52.0', NULL, 'false', 'cancer', '5'),
('simulated', 'S05', 'S05', 'true', NULL, NULL, NULL, '41.0', NULL, 'false', 'cancer', '6'),
('simulated', 'S06', 'S06', 'false', NULL, NULL, NULL, '43.0', NULL, 'false', 'control', '7'),
('simulated', 'S07', 'S07', 'false', NULL, NULL, NULL, '40.0', NULL, 'false', 'control', '8'),
('simulated', 'S08', 'S08', 'false', NULL, NULL, NULL, '47.0', NULL, 'false', 'control', '9'),
('simulated', 'S09', 'S09', 'false', NULL, NULL, NULL, '72.0', NULL, 'false', 'control', '10'),
('simulated', 'S10', 'S10', 'false', NULL, NULL, NULL, '65.0', NULL, 'false', 'control', '11'),
('simulated', 'S11', 'S11', 'false', NULL, NULL, NULL, '76.0', NULL, 'false', 'control', '12');

INSERT INTO studies VALUES
('detection', NULL, 'study', 'simulated', NULL, 'detection', NULL, 'false', 'true', 'simulated data, 3 folds at random', NULL, 'person', '3', '1', NULL, '1.0', '0', '0.8', NULL, '[''The target specificity is 80%: 99% needs 99 controls in every training part, and the smallest has 4.'']', '{"models": ["logistic"], "options": {}, "task": "detection", "seed": 0, "markers": [], "covariates": [], "categories": "indicators", "case_type": null, "exclude": {}, "by": null, "group_markers": {}, "hold_out": "batches", "folds": 3, "repeats": 1, "test_share": null, "limits": "auto", "missing": "draw", "select": "all", "undersample": 1.0, "smote": false, "weights": "balanced", "cut": "auto", "specificity": 0.8, "prevalence": null, "baselines": false}', '{"python": "3.11.7", "oncosift": "0.1.0", "duckdb": "2.0.1", "polars": "2.2.0", "pandera": "0.37.1", "pyarrow": "27.0.0", "numpy": "2.4.6", "scipy": "1.17.1", "scikit-learn": "1.9.1", "lightgbm": "4.7.0", "xgboost-cpu": "3.2.0"}', '2027-01-04 22:29:24');

INSERT INTO study_models VALUES
('detection', 'logistic', 'logistic', NULL, 'oncosift 0.1.0', '{"penalty": 1.0, "tame_skew": true}', 'false', 'true', 'locked', '[]', NULL);

INSERT INTO study_samples VALUES
('detection', 'S00', 'S00', 'all', 'case', 'case ', 'S00'),
('detection', 'S01', 'S01', 'all', 'case', 'case ', 'S01'),
('detection', 'S02', 'S02', 'all', 'case', 'case ', 'S02'),
('detection', 'S03', 'S03', 'all', 'case', 'case ', 'S03'),
('detection', 'S04', 'S04', 'all', 'case', 'case ', 'S04'),
('detection', 'S05', 'S05', 'all', 'case', 'case ', 'S05'),
('detection', 'S06', 'S06', 'all', 'control', 'control ', 'S06'),
('detection', 'S07', 'S07', 'all', 'control', 'control ', 'S07'),
('detection', 'S08', 'S08', 'all', 'control', 'control ', 'S08'),
('detection', 'S09', 'S09', 'all', 'control', 'control ', 'S09'),
('detection', 'S10', 'S10', 'all', 'control', 'control ', 'S10'),
('detection', 'S11', 'S11', 'all', 'control', 'control ', 'S11');

INSERT INTO view_set VALUES ('of an earlier release');
