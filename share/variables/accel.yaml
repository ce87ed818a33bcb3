DisableAccel:
  section: Accelerator
  type: logical
  default: no
  old_names: [DisableOpenCL]
  text: >
    With `yes` the run uses the host and loads no GPU library, whatever the other variables say. Setting it to `no` asks
    for an accelerator, so that the lack of one is an error.

AccelBackend:
  section: Accelerator
  type: option
  default: auto
  options:
    auto: {value: 0, text: "CUDA if it can serve the request, else OpenCL."}
    cuda: {value: 1, text: NVIDIA GPUs.}
    opencl: {value: 2, text: Any OpenCL 1.2 device with double precision.}
  text: How the accelerator is reached. Setting it asks for an accelerator.

AccelPlatform:
  section: Accelerator
  type: integer
  default_text: the first platform with a usable device of the wanted type
  range: "[0, inf)"
  options: {amd: -2, nvidia: -3, ati: -4, intel: -5, pocl: -6}
  old_names: [OpenCLPlatform]
  text: >
    The OpenCL platform, by vendor or by the index that `cuttle devices` shows. It has no effect on CUDA. Setting it
    asks for an accelerator.

AccelDevice:
  section: Accelerator
  type: integer
  default: gpu
  range: "[0, inf)"
  options:
    gpu: {value: -1, text: The GPUs.}
    cpu: {value: -2, text: "OpenCL's CPU devices, such as PoCL's."}
    accelerator: {value: -3, text: OpenCL's devices of type accelerator.}
    accel_default: {value: -4, text: "The GPUs if there are any, else all devices."}
  old_names: [OpenCLDevice]
  text: >
    The type of device, or the index of the first one among those that `accel_default` takes. A rank uses device
    (first + its rank within its node) mod count. Setting it asks for an accelerator.

AllowCPUonly:
  section: Accelerator
  type: logical
  default_text: yes if the machine has no GPU and the input asks for no accelerator, else no
  text: >
    Whether the run may go on without the accelerator. With `yes`, a missing or unusable one gives a warning and a run
    on the host. With `no` it ends the run with status 3.

InitializeGPUBuffers:
  section: Accelerator
  type: option
  default: none
  options:
    none: {value: 0, text: Leave new buffers as they come. `no` is the same.}
    zero: {value: 1, text: Fill them with zeros. `yes` is the same.}
    nan: {value: 2, text: "Fill them with NaN, so that a read of unwritten memory shows in the results."}
  text: What new buffers hold, on every back end. It is for debugging, and costs time.
