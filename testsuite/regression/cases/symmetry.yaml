# Reducing the k-points by symmetry changes neither the energy nor the forces of silicon, stretched along a bond.
system: |
  FromScratch = yes
  PeriodicDimensions = 3
  a = 10.26
  Spacing = a/sqrt(2)/14
  %LatticeParameters
   a | a | a
  %
  %LatticeVectors
   0 | 0.5 | 0.5
   0.5 | 0 | 0.5
   0.5 | 0.5 | 0
  %
  %ReducedCoordinates
   "Si" | -0.13 | -0.13 | -0.13
   "Si" | 0.13 | 0.13 | 0.13
  %
  %KPointsGrid
   3 | 3 | 3
  %
  ConvRelDens = 1e-8
runs:
  full:
    input: ""
  reduced:
    input: |
      KPointsUseSymmetries = yes
    expect:
      - {result: energy.total, as_in: full, within: 1e-7}
      - {forces: [0, 1], as_in: full, within: 1e-6}
