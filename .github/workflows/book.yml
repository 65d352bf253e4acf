name: book

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install PyTorch without CUDA
        run: |
          python -m venv .venv
          .venv/bin/pip install -c constraints.txt --no-deps torch --index-url https://download.pytorch.org/whl/cpu
      - run: .ci/run
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _build/html

  publish:
    if: github.ref == 'refs/heads/main'
    needs: check
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
