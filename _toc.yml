format: jb-book
root: book/index
parts:
  - caption: Start here
    chapters:
      - file: book/verdicts
      - file: book/reproducibility
      - file: notebooks/your_data
      - file: book/guide
      - file: notebooks/your_method
  - caption: TCAD, for anomalies
    chapters:
      - file: book/tcad
      - file: notebooks/shift
      - file: notebooks/main_results
      - file: notebooks/readings
      - file: notebooks/scoring_audit
      - file: notebooks/temporal_shift
      - file: notebooks/pseudo_label_noise
      - file: notebooks/co_teaching
      - file: notebooks/ablations
      - file: notebooks/sensitivity
      - file: notebooks/compute_cost
  - caption: TCL, for prediction
    chapters:
      - file: book/tcl
      - file: notebooks/ood_split
      - file: notebooks/prediction_results
      - file: notebooks/prediction_cost
  - caption: Beyond the papers
    chapters:
      - file: notebooks/beyond_detection
      - file: notebooks/asking
      - file: notebooks/beyond_prediction
      - file: notebooks/natural_shift
      - file: notebooks/speed
      - file: notebooks/defaults
  - caption: Reference
    chapters:
      - file: book/running
      - file: book/api
      - file: book/datasets
      - file: book/glossary
      - file: book/contributing
      - file: book/bibliography
