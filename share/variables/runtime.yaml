Walltime:
  section: Execution
  type: real
  default: 0
  range: "[0, inf)"
  text: >
    The time that the job may take, in minutes; 0 for no limit. The run writes a checkpoint and ends with the status
    `stopped` once the next step and `RestartWriteTime` would pass it.

RestartWriteTime:
  section: Execution
  type: real
  default: 5
  range: "[0, inf)"
  text: The minutes of `Walltime` that are kept for writing the checkpoint. At most a quarter of `Walltime` is kept.

CudaAwareMPI:
  section: Parallelisation
  type: logical
  default_text: what the MPI library says at run time, or yes if built with CUTTLE_CUDA_MPI
  aliases: [GPUAwareMPI]
  text: >
    Whether MPI gets pointers to the GPU's memory. With `no`, messages pass through pinned buffers on the host. `yes`
    is an error with OpenCL or with a library that denies support, and has no effect on a run on the host.
