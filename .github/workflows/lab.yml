# Runs every scenario on the lab, and publishes the reports of the default branch to GitHub Pages.
name: lab

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  run:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    outputs:
      uploaded: ${{ steps.upload.outcome == 'success' }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - name: Keep etcd and the Kubernetes servers
        uses: actions/cache@v4
        with:
          path: ~/.cache/ocp-recovery
          key: lab-binaries-${{ runner.arch }}-${{ hashFiles('lab/binaries/*.ts') }}
      - name: Restore the Allure history
        uses: actions/cache/restore@v4
        with:
          path: reports/allure-history.jsonl
          key: allure-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: allure-history-
      - run: npm start
      # The report of a failed run is the one that people need.
      - name: Save the Allure history
        if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: reports/allure-history.jsonl
          key: allure-history-${{ github.run_id }}-${{ github.run_attempt }}
      - id: upload
        if: ${{ !cancelled() && hashFiles('reports/index.html') != '' }}
        uses: actions/upload-pages-artifact@v3
        with:
          path: reports

  publish:
    needs: run
    if: ${{ !cancelled() && needs.run.outputs.uploaded == 'true' && github.ref == 'refs/heads/main' }}
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
