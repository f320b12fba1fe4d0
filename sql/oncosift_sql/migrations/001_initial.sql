-- The first format. Tables have no keys: they slow appends, and every write is checked before it commits.

CREATE TABLE migrations (
    version INTEGER NOT NULL,
    applied_at TIMESTAMP
);
COMMENT ON TABLE migrations IS 'The migrations applied. The highest version is the warehouse''s format version.';
COMMENT ON COLUMN migrations.version IS 'The migration''s number.';
COMMENT ON COLUMN migrations.applied_at IS 'When it ran, in UTC.';

CREATE TABLE commit_tickets (
    ticket VARCHAR NOT NULL
);
COMMENT ON TABLE commit_tickets IS 'Changes that waited for the warehouse and were then committed, so that none is applied twice.';
COMMENT ON COLUMN commit_tickets.ticket IS 'The name that the change was saved under.';

CREATE TABLE view_set (
    fingerprint VARCHAR NOT NULL
);
COMMENT ON TABLE view_set IS 'Which release''s views the warehouse holds. They are rebuilt when it changes.';
COMMENT ON COLUMN view_set.fingerprint IS 'A hash of the views'' SQL.';

CREATE TABLE cohorts (
    cohort VARCHAR NOT NULL,
    cohort_number INTEGER NOT NULL,
    ingested_at TIMESTAMP,
    fingerprint VARCHAR,
    is_simulated BOOLEAN,
    spec VARCHAR,
    versions JSON
);
COMMENT ON TABLE cohorts IS 'One row per ingested cohort, with what would reproduce it.';
COMMENT ON COLUMN cohorts.cohort IS 'The cohort''s name.';
COMMENT ON COLUMN cohorts.cohort_number IS 'Its key in `cells`.';
COMMENT ON COLUMN cohorts.ingested_at IS 'When it was stored, in UTC.';
COMMENT ON COLUMN cohorts.fingerprint IS 'A hash of the files and the spec that it was read from.';
COMMENT ON COLUMN cohorts.is_simulated IS 'Whether the data is simulated.';
COMMENT ON COLUMN cohorts.spec IS 'The spec that read the files, as TOML.';
COMMENT ON COLUMN cohorts.versions IS 'The versions of Python and the libraries.';

CREATE TABLE cohort_files (
    cohort VARCHAR NOT NULL,
    file VARCHAR,
    sha256 VARCHAR,
    bytes BIGINT
);
COMMENT ON TABLE cohort_files IS 'The files that a cohort was read from.';
COMMENT ON COLUMN cohort_files.cohort IS 'The cohort''s name.';
COMMENT ON COLUMN cohort_files.file IS 'The file''s name, without its folder.';
COMMENT ON COLUMN cohort_files.sha256 IS 'The hash of its bytes.';
COMMENT ON COLUMN cohort_files.bytes IS 'Its size.';

CREATE TABLE cohort_notes (
    cohort VARCHAR NOT NULL,
    kind VARCHAR,
    count BIGINT,
    reason VARCHAR
);
COMMENT ON TABLE cohort_notes IS 'What ingest left out, assumed or inferred, and why.';
COMMENT ON COLUMN cohort_notes.cohort IS 'The cohort''s name.';
COMMENT ON COLUMN cohort_notes.kind IS '`rows_left_out`, `columns_left_out` or `note`.';
COMMENT ON COLUMN cohort_notes.count IS 'How many rows or columns it concerns.';
COMMENT ON COLUMN cohort_notes.reason IS 'One sentence.';

-- Naming a compression spares DuckDB from trying each one on every block that it writes.
CREATE TABLE samples (
    cohort VARCHAR NOT NULL USING COMPRESSION dictionary,
    sample_id VARCHAR NOT NULL USING COMPRESSION uncompressed,
    person_id VARCHAR NOT NULL USING COMPRESSION uncompressed,
    is_case BOOLEAN NOT NULL,
    cancer_type VARCHAR USING COMPRESSION dictionary,
    stage VARCHAR USING COMPRESSION dictionary,
    sex VARCHAR USING COMPRESSION dictionary,
    age DOUBLE,
    batch VARCHAR USING COMPRESSION dictionary,
    batch_is_inferred BOOLEAN,
    outcome VARCHAR USING COMPRESSION dictionary,
    row_number INTEGER NOT NULL
);
COMMENT ON TABLE samples IS 'One row per sample, with the facts that are not markers.';
COMMENT ON COLUMN samples.cohort IS 'The cohort''s name.';
COMMENT ON COLUMN samples.sample_id IS 'The sample''s ID, always text.';
COMMENT ON COLUMN samples.person_id IS 'Who gave the sample. The sample''s ID where no person was named.';
COMMENT ON COLUMN samples.is_case IS 'True for a case, false for a control.';
COMMENT ON COLUMN samples.cancer_type IS 'A case''s type of cancer.';
COMMENT ON COLUMN samples.stage IS 'A case''s stage, as `0` or `I` to `IV` where it is one of those.';
COMMENT ON COLUMN samples.sex IS '`female`, `male` or `other`.';
COMMENT ON COLUMN samples.age IS 'Years. The middle of a band.';
COMMENT ON COLUMN samples.batch IS 'The plate, run or site.';
COMMENT ON COLUMN samples.batch_is_inferred IS 'Whether the batch was inferred from the limits of detection.';
COMMENT ON COLUMN samples.outcome IS 'The outcome''s label in the file.';
COMMENT ON COLUMN samples.row_number IS 'The sample''s place among the stored samples in the file''s order, from 1.';

CREATE TABLE sample_attributes (
    cohort VARCHAR NOT NULL USING COMPRESSION dictionary,
    sample_id VARCHAR NOT NULL USING COMPRESSION uncompressed,
    attribute VARCHAR NOT NULL USING COMPRESSION dictionary,
    value VARCHAR
);
COMMENT ON TABLE sample_attributes IS 'Columns that are neither markers nor sample facts, kept as text.';
COMMENT ON COLUMN sample_attributes.cohort IS 'The cohort''s name.';
COMMENT ON COLUMN sample_attributes.sample_id IS 'The sample''s ID, always text.';
COMMENT ON COLUMN sample_attributes.attribute IS 'The column''s name.';
COMMENT ON COLUMN sample_attributes.value IS 'The cell''s text.';

CREATE TABLE markers (
    cohort VARCHAR NOT NULL,
    marker VARCHAR NOT NULL,
    unit VARCHAR,
    marker_number INTEGER NOT NULL
);
COMMENT ON TABLE markers IS 'One row per marker of a cohort.';
COMMENT ON COLUMN markers.cohort IS 'The cohort''s name.';
COMMENT ON COLUMN markers.marker IS 'The file''s name for it, less the unit.';
COMMENT ON COLUMN markers.unit IS 'Its unit, where one is known.';
COMMENT ON COLUMN markers.marker_number IS 'Its place in the file''s order, from 1.';

CREATE TABLE cells (
    cohort_number INTEGER NOT NULL USING COMPRESSION rle,
    row_number INTEGER NOT NULL USING COMPRESSION bitpacking,
    marker_number INTEGER NOT NULL USING COMPRESSION rle,
    value DOUBLE,
    censoring TINYINT NOT NULL USING COMPRESSION bitpacking
);
COMMENT ON TABLE cells IS 'The compact store behind `measurements`. A missing cell has no row.';
COMMENT ON COLUMN cells.cohort_number IS 'Joins `cohorts`.';
COMMENT ON COLUMN cells.row_number IS 'Joins `samples`.';
COMMENT ON COLUMN cells.marker_number IS 'Joins `markers`.';
COMMENT ON COLUMN cells.value IS 'The result, or the limit of a censored one.';
COMMENT ON COLUMN cells.censoring IS '-1 below a limit, 1 above one, else 0.';

CREATE TABLE audit_findings (
    cohort VARCHAR NOT NULL,
    source VARCHAR NOT NULL,
    auc DOUBLE,
    is_shortcut BOOLEAN,
    finding VARCHAR,
    action VARCHAR,
    subject VARCHAR,
    p_value DOUBLE,
    count BIGINT
);
COMMENT ON TABLE audit_findings IS 'How well each thing that is not biology predicts the outcome by itself.';
COMMENT ON COLUMN audit_findings.cohort IS 'The cohort''s name.';
COMMENT ON COLUMN audit_findings.source IS 'What was tested, such as `limits`, `batch`, `missingness` or `demographics`.';
COMMENT ON COLUMN audit_findings.auc IS 'Its cross-validated AUC. Null where there is nothing to test.';
COMMENT ON COLUMN audit_findings.is_shortcut IS 'Whether a model could be misled by it.';
COMMENT ON COLUMN audit_findings.finding IS 'What was found, in a sentence.';
COMMENT ON COLUMN audit_findings.action IS 'What a default study does about it.';
COMMENT ON COLUMN audit_findings.subject IS 'The columns concerned.';
COMMENT ON COLUMN audit_findings.p_value IS 'The chance of so high an AUC from an unrelated source.';
COMMENT ON COLUMN audit_findings.count IS 'How many samples or markers it concerns.';

CREATE TABLE studies (
    study VARCHAR NOT NULL,
    parent VARCHAR,
    kind VARCHAR,
    cohort VARCHAR NOT NULL,
    trained_on VARCHAR,
    task VARCHAR,
    protocol VARCHAR,
    is_published BOOLEAN,
    is_simulated BOOLEAN,
    evaluation VARCHAR,
    verdict VARCHAR,
    held_out VARCHAR,
    folds INTEGER,
    repeats INTEGER,
    test_share DOUBLE,
    undersample DOUBLE,
    seed BIGINT,
    specificity DOUBLE,
    prevalence DOUBLE,
    notes VARCHAR[],
    design JSON,
    versions JSON,
    created_at TIMESTAMP
);
COMMENT ON TABLE studies IS 'One row per study, with what would reproduce it.';
COMMENT ON COLUMN studies.study IS 'The study''s name.';
COMMENT ON COLUMN studies.parent IS 'The study that it is a part of.';
COMMENT ON COLUMN studies.kind IS '`study`, or the part that it plays: `default`, `stage`, `origin`, `comparators`, `sweep`, `panel` or `validation`.';
COMMENT ON COLUMN studies.cohort IS 'The cohort whose samples were scored.';
COMMENT ON COLUMN studies.trained_on IS 'The cohort that a validation''s models were fitted on.';
COMMENT ON COLUMN studies.task IS '`detection` or `origin`.';
COMMENT ON COLUMN studies.protocol IS 'The paper''s protocol that it belongs to.';
COMMENT ON COLUMN studies.is_published IS 'Whether it follows a paper''s choices in place of the safe defaults.';
COMMENT ON COLUMN studies.is_simulated IS 'Whether the data is simulated.';
COMMENT ON COLUMN studies.evaluation IS 'How the models were tested, in a few words.';
COMMENT ON COLUMN studies.verdict IS 'Why the figures cannot be taken at face value, if they cannot.';
COMMENT ON COLUMN studies.held_out IS 'What is dealt whole: `batch`, `person`, or `cohort` for a validation.';
COMMENT ON COLUMN studies.folds IS 'The number of folds asked for. 1 for a single hold-out split.';
COMMENT ON COLUMN studies.repeats IS 'How many times the folds were dealt.';
COMMENT ON COLUMN studies.test_share IS 'The share held out by a hold-out split.';
COMMENT ON COLUMN studies.undersample IS 'The most rows of a class that fitting keeps, per row of the smallest class.';
COMMENT ON COLUMN studies.seed IS 'The seed of the splits and the models.';
COMMENT ON COLUMN studies.specificity IS 'The target that thresholds were locked for.';
COMMENT ON COLUMN studies.prevalence IS 'The stated prevalence that risks are corrected to.';
COMMENT ON COLUMN studies.notes IS 'What the study adapted or left out, a sentence each.';
COMMENT ON COLUMN studies.design IS 'Every setting, in the form of a config file.';
COMMENT ON COLUMN studies.versions IS 'The versions of Python and the libraries.';
COMMENT ON COLUMN studies.created_at IS 'When it finished, in UTC.';

CREATE TABLE study_models (
    study VARCHAR NOT NULL,
    model VARCHAR NOT NULL,
    plugin VARCHAR,
    markers VARCHAR[],
    package VARCHAR,
    options JSON,
    is_baseline BOOLEAN,
    is_selectable BOOLEAN,
    cut VARCHAR,
    notes VARCHAR[],
    error VARCHAR
);
COMMENT ON TABLE study_models IS 'The models that a study ran, and those that failed.';
COMMENT ON COLUMN study_models.study IS 'The study''s name.';
COMMENT ON COLUMN study_models.model IS 'The model''s name.';
COMMENT ON COLUMN study_models.plugin IS 'The installed model behind it. It differs from `model` where a study runs variants.';
COMMENT ON COLUMN study_models.markers IS 'Its markers, where they are not the study''s.';
COMMENT ON COLUMN study_models.package IS 'The package that provides it, with its version.';
COMMENT ON COLUMN study_models.options IS 'Its options.';
COMMENT ON COLUMN study_models.is_baseline IS 'Whether it is there only to be beaten.';
COMMENT ON COLUMN study_models.is_selectable IS 'Whether the study''s choice of a marker subset applies to it.';
COMMENT ON COLUMN study_models.cut IS '`locked` on training controls, or the model''s `own`.';
COMMENT ON COLUMN study_models.notes IS 'What the model said about its fits.';
COMMENT ON COLUMN study_models.error IS 'Why it has no results.';

CREATE TABLE study_samples (
    study VARCHAR NOT NULL,
    sample_id VARCHAR NOT NULL,
    person_id VARCHAR NOT NULL,
    subgroup VARCHAR NOT NULL,
    label VARCHAR NOT NULL,
    stratum VARCHAR NOT NULL,
    unit VARCHAR NOT NULL
);
COMMENT ON TABLE study_samples IS 'The samples in a study, as the views that deal folds need them.';
COMMENT ON COLUMN study_samples.study IS 'The study''s name.';
COMMENT ON COLUMN study_samples.sample_id IS 'The sample''s ID, always text.';
COMMENT ON COLUMN study_samples.person_id IS 'Who gave the sample. People with duplicate samples count as one.';
COMMENT ON COLUMN study_samples.subgroup IS 'The group of `--by` that it is fitted in, else `all`.';
COMMENT ON COLUMN study_samples.label IS 'The class to predict: `case`, `control` or a cancer type.';
COMMENT ON COLUMN study_samples.stratum IS 'What the folds balance: the label, and for a person the cancer type too.';
COMMENT ON COLUMN study_samples.unit IS 'The batch or person that it is dealt with.';

CREATE TABLE fold_assignments (
    study VARCHAR NOT NULL,
    repeat INTEGER NOT NULL,
    sample_id VARCHAR NOT NULL,
    fold INTEGER
);
COMMENT ON TABLE fold_assignments IS 'The folds that a study used. Read them through `splits`.';
COMMENT ON COLUMN fold_assignments.study IS 'The study''s name.';
COMMENT ON COLUMN fold_assignments.repeat IS 'The repeat, from 1.';
COMMENT ON COLUMN fold_assignments.sample_id IS 'The sample''s ID, always text.';
COMMENT ON COLUMN fold_assignments.fold IS 'The fold that holds the sample out. Null if none does.';

CREATE TABLE kept_samples (
    study VARCHAR NOT NULL,
    repeat INTEGER NOT NULL,
    fold INTEGER NOT NULL,
    sample_id VARCHAR NOT NULL
);
COMMENT ON TABLE kept_samples IS 'The training rows that undersampling kept. Read them through `undersampled`.';
COMMENT ON COLUMN kept_samples.study IS 'The study''s name.';
COMMENT ON COLUMN kept_samples.repeat IS 'The repeat, from 1.';
COMMENT ON COLUMN kept_samples.fold IS 'The fold, from 1.';
COMMENT ON COLUMN kept_samples.sample_id IS 'The sample''s ID, always text.';

CREATE TABLE predictions (
    study VARCHAR NOT NULL,
    model VARCHAR NOT NULL,
    repeat INTEGER NOT NULL,
    fold INTEGER NOT NULL,
    sample_id VARCHAR NOT NULL,
    score DOUBLE NOT NULL,
    threshold DOUBLE NOT NULL,
    is_positive BOOLEAN NOT NULL,
    risk DOUBLE
);
COMMENT ON TABLE predictions IS 'Detection scores of held-out samples.';
COMMENT ON COLUMN predictions.study IS 'The study''s name.';
COMMENT ON COLUMN predictions.model IS 'The model''s name.';
COMMENT ON COLUMN predictions.repeat IS 'The repeat, from 1.';
COMMENT ON COLUMN predictions.fold IS 'The fold, from 1.';
COMMENT ON COLUMN predictions.sample_id IS 'The sample''s ID, always text.';
COMMENT ON COLUMN predictions.score IS 'Higher is more suspicious. In standard deviations of the training controls'' scores, unless the model keeps its own cut.';
COMMENT ON COLUMN predictions.threshold IS 'The fold''s cut-off, on the scale of `score`.';
COMMENT ON COLUMN predictions.is_positive IS 'Whether `score > threshold`.';
COMMENT ON COLUMN predictions.risk IS 'The calibrated chance of being a case, at the stated prevalence or else at the study''s share of cases.';

CREATE TABLE origin_predictions (
    study VARCHAR NOT NULL,
    model VARCHAR NOT NULL,
    repeat INTEGER NOT NULL,
    fold INTEGER NOT NULL,
    sample_id VARCHAR NOT NULL,
    cancer_type VARCHAR NOT NULL,
    probability DOUBLE NOT NULL
);
COMMENT ON TABLE origin_predictions IS 'Held-out probabilities of each cancer type.';
COMMENT ON COLUMN origin_predictions.study IS 'The study''s name.';
COMMENT ON COLUMN origin_predictions.model IS 'The model''s name.';
COMMENT ON COLUMN origin_predictions.repeat IS 'The repeat, from 1.';
COMMENT ON COLUMN origin_predictions.fold IS 'The fold, from 1.';
COMMENT ON COLUMN origin_predictions.sample_id IS 'The sample''s ID, always text.';
COMMENT ON COLUMN origin_predictions.cancer_type IS 'The candidate type.';
COMMENT ON COLUMN origin_predictions.probability IS 'Its probability. A sample''s add up to 1.';

CREATE TABLE confusion (
    study VARCHAR NOT NULL,
    model VARCHAR NOT NULL,
    subgroup VARCHAR NOT NULL,
    tp DOUBLE,
    fn DOUBLE,
    fp DOUBLE,
    tn DOUBLE
);
COMMENT ON TABLE confusion IS 'The rows of `prediction_counts` as they stood when the study committed.';
COMMENT ON COLUMN confusion.study IS 'The study''s name.';
COMMENT ON COLUMN confusion.model IS 'The model''s name.';
COMMENT ON COLUMN confusion.subgroup IS '`all`, or a part of the samples such as `sex=female` or `stage=I`.';
COMMENT ON COLUMN confusion.tp IS 'Cases called positive, as a mean over repeats.';
COMMENT ON COLUMN confusion.fn IS 'Cases called negative.';
COMMENT ON COLUMN confusion.fp IS 'Controls called positive.';
COMMENT ON COLUMN confusion.tn IS 'Controls called negative.';

CREATE TABLE estimates (
    study VARCHAR NOT NULL,
    model VARCHAR NOT NULL,
    subgroup VARCHAR NOT NULL,
    metric VARCHAR NOT NULL,
    value DOUBLE,
    low DOUBLE,
    high DOUBLE,
    method VARCHAR,
    note VARCHAR
);
COMMENT ON TABLE estimates IS 'Rank, bootstrap and fitted statistics. Read them through `metrics`.';
COMMENT ON COLUMN estimates.study IS 'The study''s name.';
COMMENT ON COLUMN estimates.model IS 'The model''s name.';
COMMENT ON COLUMN estimates.subgroup IS '`all`, or a part of the samples such as `sex=female` or `stage=I`.';
COMMENT ON COLUMN estimates.metric IS 'The statistic''s name.';
COMMENT ON COLUMN estimates.value IS 'The estimate. Null where it is undefined, or where the row only gives a ratio of counts its interval.';
COMMENT ON COLUMN estimates.low IS 'The lower 95% bound.';
COMMENT ON COLUMN estimates.high IS 'The upper 95% bound.';
COMMENT ON COLUMN estimates.method IS 'How the interval was found.';
COMMENT ON COLUMN estimates.note IS 'What limits the figure, or why there is none.';

CREATE TABLE comparisons (
    study VARCHAR NOT NULL,
    subgroup VARCHAR NOT NULL,
    model VARCHAR NOT NULL,
    versus VARCHAR NOT NULL,
    metric VARCHAR NOT NULL,
    difference DOUBLE,
    low DOUBLE,
    high DOUBLE,
    p_value DOUBLE,
    method VARCHAR,
    note VARCHAR
);
COMMENT ON TABLE comparisons IS 'Paired comparisons of two models on the same held-out samples.';
COMMENT ON COLUMN comparisons.study IS 'The study''s name.';
COMMENT ON COLUMN comparisons.subgroup IS '`all`, or a part of the samples such as `sex=female` or `stage=I`.';
COMMENT ON COLUMN comparisons.model IS 'The model''s name.';
COMMENT ON COLUMN comparisons.versus IS 'The model that it is compared with.';
COMMENT ON COLUMN comparisons.metric IS 'The statistic''s name.';
COMMENT ON COLUMN comparisons.difference IS '`model` less `versus`.';
COMMENT ON COLUMN comparisons.low IS 'The lower 95% bound.';
COMMENT ON COLUMN comparisons.high IS 'The upper 95% bound.';
COMMENT ON COLUMN comparisons.p_value IS 'Two-sided, with no correction for the number of comparisons.';
COMMENT ON COLUMN comparisons.method IS 'How the interval and the p-value were found.';
COMMENT ON COLUMN comparisons.note IS 'What limits the figure, or why there is none.';

CREATE TABLE diagnostics (
    study VARCHAR NOT NULL,
    model VARCHAR,
    subgroup VARCHAR,
    repeat INTEGER,
    fold INTEGER,
    name VARCHAR NOT NULL,
    position INTEGER NOT NULL,
    content JSON NOT NULL
);
COMMENT ON TABLE diagnostics IS 'Rows of the tables that models, protocols and searches produce. The usual ones have typed views.';
COMMENT ON COLUMN diagnostics.study IS 'The study''s name.';
COMMENT ON COLUMN diagnostics.model IS 'The model''s name. Null for a table of the study itself.';
COMMENT ON COLUMN diagnostics.subgroup IS '`all`, or a part of the samples such as `sex=female` or `stage=I`.';
COMMENT ON COLUMN diagnostics.repeat IS 'The repeat, where the row belongs to one fit.';
COMMENT ON COLUMN diagnostics.fold IS 'The fold, where the row belongs to one fit.';
COMMENT ON COLUMN diagnostics.name IS 'The table''s name.';
COMMENT ON COLUMN diagnostics.position IS 'The row''s place in that table, from 1.';
COMMENT ON COLUMN diagnostics.content IS 'The row, as an object.';
