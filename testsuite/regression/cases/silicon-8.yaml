# Cubic silicon cell with one atom displaced, 2x2x2 k-points.
# The figures are those of Octopus 13.0.
slow: true
system: |
  PseudopotentialSet = hgh_lda
  XCFunctional = lda_x + lda_c_pz
  PeriodicDimensions = 3
  a = 10.26
  Spacing = a/24
  %LatticeParameters
   a | a | a
  %
  %KPointsGrid
   2 | 2 | 2
  %
  %ReducedCoordinates
   "Si" | 0.01 | 0.005 | 0
   "Si" | 0 | 0.5 | 0.5
   "Si" | 0.5 | 0 | 0.5
   "Si" | 0.5 | 0.5 | 0
   "Si" | 0.25 | 0.25 | 0.25
   "Si" | 0.25 | 0.75 | 0.75
   "Si" | 0.75 | 0.25 | 0.75
   "Si" | 0.75 | 0.75 | 0.25
  %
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
      - {info: "# inner mesh", equals: 13824, within: 0}
      - {info: Total, equals: -31.71732135, within: 0.0003}
      - {levels: [0, 1, 8, 15], from_first: true, equals: [0.148631, 0.334891, 0.443], within: 0.0001}
      - {forces: [0], equals: [-0.01335847, -0.006702148, -0.0008417843], within: 0.0006}
