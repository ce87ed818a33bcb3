# Cubic aluminium cell, a metal, with Fermi-Dirac smearing.
# The figures are those of Octopus 13.0.
slow: true
system: |
  PseudopotentialSet = hgh_lda
  XCFunctional = lda_x + lda_c_pz
  PeriodicDimensions = 3
  a = 7.6
  Spacing = a/18
  %LatticeParameters
   a | a | a
  %
  %KPointsGrid
   3 | 3 | 3
  %
  %ReducedCoordinates
   "Al" | 0 | 0 | 0
   "Al" | 0 | 0.5 | 0.5
   "Al" | 0.5 | 0 | 0.5
   "Al" | 0.5 | 0.5 | 0
  %
  ExtraStates = 6
  SmearingFunction = fermi_dirac
  Smearing = 0.01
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
      - {info: "# inner mesh", equals: 5832, within: 0}
      - {info: Total, equals: -8.39307354, within: 0.0002}
      - {info: Free, equals: -8.40546712, within: 0.0002}
      - {levels: [0, 1, 3, 6], from_first: true, equals: [0.303855, 0.303855, 0.353802], within: 0.0001}
