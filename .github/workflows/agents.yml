# The agents change every week. This notices when a release breaks the guard.
name: Agents

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions: {}

concurrency:
  group: agents

jobs:
  agents:
    name: Test in the real agents (${{ matrix.versions }})
    strategy:
      fail-fast: false
      matrix:
        include:
          - versions: newest
            flag: --newest
          # If this one fails too, the cause is not a new release.
          - versions: pinned
            flag: ""
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-go@4a3601121dd01d1626a1e23e37211e3254c1c06c # v6.4.0
        with:
          go-version: "1.26"
          cache: false # this job installs programs that nobody has reviewed
      - name: Install micromamba
        run: |
          "$CONDA/bin/conda" create --yes --quiet --prefix "$RUNNER_TEMP/micromamba" --override-channels --channel conda-forge micromamba
          sudo ln -s "$RUNNER_TEMP/micromamba/bin/micromamba" /usr/local/bin/
      - name: Allow user namespaces
        run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      - run: script/agents ${FLAG:+"$FLAG"}
        env:
          FLAG: ${{ matrix.flag }}
