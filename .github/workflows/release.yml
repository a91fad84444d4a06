name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  # The job that runs the tests and their dependencies cannot publish.
  test:
    name: Test
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-go@4a3601121dd01d1626a1e23e37211e3254c1c06c # v6.4.0
        with:
          go-version: "1.26"
          cache: false
      - run: script/test

  publish:
    name: Build and publish
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write # to create the release
      id-token: write # to sign the attestation
      attestations: write # to store it
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-go@4a3601121dd01d1626a1e23e37211e3254c1c06c # v6.4.0
        with:
          go-version: "1.26"
          check-latest: true
          cache: false # a release takes nothing from another run
      - run: script/build "$GITHUB_REF_NAME"
      - uses: actions/attest@59d89421af93a897026c735860bf21b6eb4f7b26 # v4.1.0
        if: ${{ !github.event.repository.private }} # a private repository needs Enterprise Cloud for this
        with:
          subject-checksums: dist/checksums.txt
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          prerelease=false
          [[ $GITHUB_REF_NAME != *-* ]] || prerelease=true
          awk -v heading="## ${GITHUB_REF_NAME#v}" '/^## / { within = $0 == heading; next } within' CHANGELOG.md |
            gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --prerelease="$prerelease" --notes-file -
