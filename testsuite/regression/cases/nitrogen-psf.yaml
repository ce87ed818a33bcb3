# N2 with the Troullier-Martins "standard" set.
# The figures are those of Octopus 13.0.
slow: true
needs_set: standard
system: |
  PseudopotentialSet = standard
  XCFunctional = lda_x + lda_c_pz_mod
  BoxShape = sphere
  Radius = 7.5
  Spacing = 0.28
  %Coordinates
   "N" | 0 | 0 | -1.05
   "N" | 0 | 0 | 1.05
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
      - {info: "# inner mesh", equals: 80581, within: 0}
      - {info: Total, equals: -19.894123, within: 0.002}
      - {levels: [0, 1, 2, 4], equals: [-1.037092, -0.49473, -0.43461, -0.383028], within: 0.0005}
