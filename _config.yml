title: TCAD and TCL, checked
author: the tcad_tcl developers
copyright: "2027"
only_build_toc_files: true
execute:
  execute_notebooks: "off"  # papermill runs the notebooks; a method page asks for itself
bibtex_bibfiles: [book/references.bib]
parse:
  myst_enable_extensions: [colon_fence, dollarmath]
html:
  home_page_in_navbar: true
sphinx:
  config:
    # In place of Jupyter Book's list, whose sphinx_thebe logs an error on every page.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx-mathjax-offline
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_external_toc
      - sphinx_togglebutton
      - sphinxcontrib.bibtex
    autodoc_class_signature: mixed
    autodoc_member_order: bysource
    autodoc_typehints: none
    bibtex_reference_style: author_year
    html_context: {default_mode: auto}  # left empty, the theme logs an error
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_theme_options:
      navbar_persistent: []
      home_page_in_toc: true
      use_download_button: false
    myst_heading_anchors: 3
    nb_output_stderr: remove
    nb_code_prompt_show: Show code
    nb_code_prompt_hide: Hide code
