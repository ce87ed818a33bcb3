PropagationSpectrumType:
  section: Spectrum
  type: option
  default: AbsorptionSpectrum
  options: {AbsorptionSpectrum: 1}
  refused_options: {EnergyLossSpectrum: 2, DipolePower: 3, RotatoryStrength: 4}
  text: What `cuttle spectrum` computes.

SpectrumMethod:
  section: Spectrum
  type: option
  default: fourier
  options: {fourier: 1}
  refused_options: {compressed_sensing: 2}
  text: How `cuttle spectrum` goes from time to frequency.

PropagationSpectrumTransform:
  section: Spectrum
  type: option
  default: sine
  options:
    sine: {value: 2, text: "The imaginary part of the polarisability, which gives the absorption."}
    cosine: {value: 3, text: The real part.}
    laplace: {value: 1, text: The polarisability at imaginary frequencies.}
  text: The transform of the dipole.

PropagationSpectrumDampMode:
  section: Spectrum
  type: option
  default: polynomial
  options:
    none: {value: 0, text: No damping.}
    exponential: {value: 1, text: "exp(-g t), which gives Lorentzian lines."}
    polynomial: {value: 2, text: "1 - 3 (t/T)² + 2 (t/T)³, for a signal of length T. It keeps the sum rule."}
    gaussian: {value: 3, text: exp(-g² t²).}
  text: The window that takes the dipole smoothly to zero. The time t counts from the kick.

PropagationSpectrumDampFactor:
  section: Spectrum
  type: real
  default: -1
  text: The rate g of exponential and Gaussian damping. If it is negative, the window ends at 0.0001.

PropagationSpectrumStartTime:
  section: Spectrum
  type: real
  default: 0
  range: "[0, inf)"
  text: The dipole before this time is left out.

PropagationSpectrumEndTime:
  section: Spectrum
  type: real
  default: -1
  text: The dipole after this time is left out. If it is negative, none is.

PropagationSpectrumMinEnergy:
  section: Spectrum
  type: real
  default: 0
  range: "[0, inf)"
  text: The lowest energy of the spectrum.

PropagationSpectrumMaxEnergy:
  section: Spectrum
  type: real
  default: 20*eV
  range: (0, inf)
  text: The highest energy of the spectrum. The sum rule counts only what lies below it.

PropagationSpectrumEnergyStep:
  section: Spectrum
  type: real
  default: 0.01*eV
  text: The spacing of the energies. If it is not positive, it is 2 pi over the length of the propagation.

PropagationSpectrumSymmetrizeSigma:
  section: Spectrum
  type: logical
  default: no
  text: Whether the cross-section tensor is averaged with its transpose.
