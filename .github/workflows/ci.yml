name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  # Hosted machines have no GPU of their own: Linux runs on lavapipe and the Metal stand-in, macOS on a virtual Metal
  # device, and Windows on Direct3D's software device, which serves Dawn alone.
  hosted:
    name: ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, node: 20, backends: "dawn,vulkan,metal" }
          # The webgpu package's Dawn is built for macOS 26.
          - { os: macos-26, node: 24, backends: "dawn,vulkan,metal" }
          - { os: windows-2025, node: 24, backends: dawn }
    defaults:
      run:
        shell: bash
    env:
      BACKENDS: ${{ matrix.backends }}
      # With argument buffers, MoltenVK aborts on the paravirtual GPU of the macOS machines.
      MVK_CONFIG_USE_METAL_ARGUMENT_BUFFERS: 0
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: ${{ matrix.node }}
          cache: npm

      - name: Install micromamba, with which set-up brings the driver and tools
        if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
      - name: Install MoltenVK and the tools
        if: runner.os == 'macOS'
        run: brew install molten-vk vulkan-loader vulkan-validationlayers shaderc spirv-tools spirv-cross
      - name: Install the Vulkan SDK
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          winget install --exact --id KhronosGroup.VulkanSDK --source winget --silent --accept-package-agreements --accept-source-agreements
          if ($LASTEXITCODE) { exit $LASTEXITCODE }
          "VULKAN_SDK=$([Environment]::GetEnvironmentVariable('VULKAN_SDK', 'Machine'))" >> $env:GITHUB_ENV

      - run: npm ci
      - name: Run the scenes
        run: npx interstage run --backend "$BACKENDS" --reporter github --reporter html --reporter junit
      - name: Show the devices and tools
        if: ${{ !cancelled() }}
        run: npx interstage doctor --backend "$BACKENDS"
      - name: Run every test and lint
        if: ${{ !cancelled() && runner.os == 'Linux' }}
        run: .ci/run
      - name: Run the tests that need no Vulkan device
        if: ${{ !cancelled() && runner.os != 'Linux' }}
        run: >-
          npm test -- test/base test/scene/ test/compare test/report/junit test/report/github test/cli/init
          test/cli/globs --exclude test/scene/false-passes.test.ts
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: hosted-${{ matrix.os }}
          path: interstage-results

  # Set the repository variable GPU_RUNNERS to true once there are machines with these labels.
  # Pull requests are kept off them, since one from a fork can run any code.
  gpu:
    name: ${{ matrix.machine.os }} GPU, shard ${{ matrix.shard }}
    if: vars.GPU_RUNNERS == 'true' && github.event_name != 'pull_request'
    runs-on: [self-hosted, gpu, "${{ matrix.machine.os }}"]
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        machine:
          - { os: Linux, backends: "dawn,vulkan" }
          - { os: macOS, backends: "dawn,vulkan,metal" }
          - { os: Windows, backends: "dawn,vulkan" }
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: npm ci
      # One command that bash and PowerShell both read.
      - name: Run this shard on hardware
        run: >-
          npx interstage run --require-hardware --backend "${{ matrix.machine.backends }}"
          --shard ${{ matrix.shard }}/2 --timeout 20s --retries 2
          --reporter json=interstage-results/run.json
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: gpu-${{ matrix.machine.os }}-${{ matrix.shard }}
          path: interstage-results
          overwrite: true

  merge:
    name: Merge the GPU reports
    needs: gpu
    if: ${{ !cancelled() && needs.gpu.result != 'skipped' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - uses: actions/download-artifact@v7
        with:
          pattern: gpu-*
          path: shards
      - run: npx interstage merge-reports shards --reporter github --reporter html --reporter junit
      # A machine that lost all its shards leaves no gap in the others' reports.
      - name: Fail if any shard did
        if: needs.gpu.result != 'success'
        run: exit 1
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: merged-report
          path: interstage-results
          overwrite: true
