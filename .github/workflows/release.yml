name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    name: Build ${{ matrix.artefact }} ${{ matrix.edition }}
    runs-on: ${{ matrix.system }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { artefact: wheel, system: ubuntu-24.04, edition: "" }
          - { artefact: deb, system: ubuntu-24.04, edition: "" }
          - { artefact: deb, system: ubuntu-24.04, edition: --gpu }
          - { artefact: archive, system: ubuntu-24.04, edition: "" }
          - { artefact: archive, system: ubuntu-24.04, edition: --gpu }
          - { artefact: windows, system: ubuntu-24.04, edition: "" }
          - { artefact: windows, system: ubuntu-24.04, edition: --gpu }
          - { artefact: macos, system: macos-15, edition: "" }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(python -m mlab --version)"
      - name: Install the tools, and make room
        if: runner.os == 'Linux'
        run: |
          sudo rm -rf /usr/local/lib/android /usr/share/dotnet
          sudo apt-get update
          sudo apt-get install --yes nsis zstd debootstrap debian-archive-keyring \
            desktop-file-utils xvfb xdotool libegl1 libgl1 libdbus-1-3 libfontconfig1 libxkbcommon0
      - name: Build
        run: python packaging/make.py ${{ matrix.artefact }} ${{ matrix.edition }}
      # Signing goes here. docs/releasing.md says how.
      - name: Prove it, as root
        if: matrix.artefact == 'deb'
        run: sudo "$(command -v python)" packaging/make.py check deb ${{ matrix.edition }}
      - name: Prove it
        if: matrix.artefact != 'deb' && matrix.artefact != 'windows'
        run: python packaging/make.py check ${{ matrix.artefact }} ${{ matrix.edition }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.artefact }}${{ matrix.edition }}
          path: ${{ matrix.artefact == 'wheel' && 'dist/mlab_studio*' || 'dist/mlab[-_][0-9g]*' }}
          compression-level: 0

  windows:
    name: Prove windows ${{ matrix.edition }}
    needs: build
    runs-on: windows-2025
    strategy:
      fail-fast: false
      matrix:
        edition: ["", --gpu]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v4
        with:
          name: windows${{ matrix.edition }}
          path: dist
      - run: python packaging/make.py check windows ${{ matrix.edition }}

  publish:
    if: github.ref_type == 'tag'
    needs: [build, windows]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Make a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        # A release takes no file of 2 GiB or more. Those stay among this run's artefacts.
        run: |
          sha256sum mlab* > SHA256SUMS
          find . -type f -size -2048M -exec gh release create "$GITHUB_REF_NAME" --draft --title "mlab $GITHUB_REF_NAME" {} +
