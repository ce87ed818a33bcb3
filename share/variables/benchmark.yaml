AccelBenchmark:
  section: Accelerator
  type: logical
  default: no
  old_names: [OpenCLBenchmark]
  text: >
    Measure the device and the host before the calculation, print a table with advice, and write
    `accel-benchmark.yaml`. If the input describes no system, the run ends there. See `docs/benchmark.md`.

AccelWorkDivision:
  section: Accelerator
  type: real
  default: auto
  range: "[0, 1]"
  options:
    auto: {value: -1, text: "Worked out for each product, from measured rates and the cost of the copies."}
    automatic: -1
  text: >
    The fraction of a matrix product in host memory that the devices take; the host takes the rest. It applies to
    `cuttle::accel::WorkDivision`, in programs that link the library and in `AccelBenchmark`, and wins over
    `CUTTLE_WORKDIVISION`. The solver's own matrices live on the device, and are not divided.
