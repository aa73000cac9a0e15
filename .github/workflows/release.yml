# Builds and smoke-tests the bundle on each platform. A version tag also drafts a release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: astral-sh/setup-uv@v8.2.0
      - name: Install Qt's libraries and a display
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb libegl1 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 \
            libxcb-image0 libxcb-keysyms1 libxcb-render-util0 libxcb-shape0 libxcb-util1
          echo "DISPLAY_WRAPPER=xvfb-run" >> "$GITHUB_ENV"
      - name: Build and smoke-test the bundle
        run: |
          uv venv --managed-python --seed
          uv pip install .
          ${DISPLAY_WRAPPER:+"$DISPLAY_WRAPPER"} uv run --no-sync python -m installer
      - uses: actions/upload-artifact@v7
        with:
          name: bundle-${{ runner.os }}
          path: dist/Hebbscope-*

  release:
    if: github.ref_type == 'tag'
    needs: bundle
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: bundle-*
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" Hebbscope-* --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
