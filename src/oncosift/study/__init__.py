"""Study design, fitting, thresholds, results and the audit."""
