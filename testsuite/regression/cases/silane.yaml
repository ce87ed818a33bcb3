# Silane: s and p projectors with an off-diagonal term, and four empty states.
# The figures are those of Octopus 13.0.
slow: true
system: |
  PseudopotentialSet = hgh_lda
  XCFunctional = lda_x + lda_c_pz
  BoxShape = sphere
  Radius = 9.0
  Spacing = 0.35
  d = 1.48*angstrom/sqrt(3)
  %Coordinates
   "Si" | 0.05 | 0 | 0
   "H" | d | d | d
   "H" | -d | -d | d
   "H" | d | -d | -d
   "H" | -d | d | -d
  %
  ExtraStates = 4
  FilterPotentials = filter_none
  SpeciesProjectorSphereThreshold = 1e-7
  ConvRelDens = 1e-8
  EigensolverTolerance = 1e-10
  MaximumIter = 400
runs:
  gs:
    input: |
      CalculationMode = gs
    expect:
      - {info: "# inner mesh", equals: 71327, within: 0}
      - {info: Total, equals: -6.21344772, within: 0.0002}
      - {levels: [0, 1, 2, 3], equals: [-0.497921, -0.315336, -0.311375, -0.307626], within: 0.0001}
      - {dipole: [0, 1, 2], equals: [0.0371221, -4.63212e-09, 1.66209e-09], within: 0.001}
