name: tcad-tcl
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pytorch-cpu>=2.6
  - pip
  - pip:  # conda-forge's pyod and xgboost are too old
      - --editable .[book]
