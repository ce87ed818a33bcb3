# Reducing the k-points leaves the PBE energy of silicon unchanged, with operations that translate by a quarter cell.
system: |
  FromScratch = yes
  XCFunctional = gga_x_pbe + gga_c_pbe
  PeriodicDimensions = 3
  a = 10.26
  Spacing = a/sqrt(2)/12
  %LatticeParameters
   a | a | a
  %
  %LatticeVectors
   0 | 0.5 | 0.5
   0.5 | 0 | 0.5
   0.5 | 0.5 | 0
  %
  %ReducedCoordinates
   "Si" | 0 | 0 | 0
   "Si" | 0.25 | 0.25 | 0.25
  %
  %KPointsGrid
   2 | 2 | 2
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
