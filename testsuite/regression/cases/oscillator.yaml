# Eight independent electrons in an anisotropic harmonic well.
# The figures are those of Octopus 13.0.
system: |
  TheoryLevel = independent_particles
  %Species
   "well" | species_user_defined | potential_formula | "0.5*(x^2 + 1.21*y^2 + 1.69*z^2)" | valence | 8
  %
  %Coordinates
   "well" | 0 | 0 | 0
  %
  BoxShape = parallelepiped
  %Lsize
   5.4 | 5.1 | 4.5
  %
  Spacing = 0.3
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
      - {info: "# inner mesh", equals: 40145, within: 0}
      - {info: Total, equals: 20.39995323, within: 1e-06}
      - {levels: [0, 1, 2, 3], equals: [1.699998, 2.699996, 2.799994, 2.999989], within: 2e-06}
  td:
    input: |
      CalculationMode = td
      TDPropagator = aetrs
      TDTimeStep = 0.01
      TDMaxSteps = 200
      TDDeltaStrength = 0.01
      TDPolarizationDirection = 2
      %TDOutput
       multipoles
       energy
      %
    expect:
      - {table: td.general/energy, rows: [100, 200], columns: [2], equals: [20.40035322, 20.40035322], within: 1e-06}
      - {table: td.general/multipoles, rows: [0, 50, 100, 200], columns: [4], from_first: true,
         equals: [-0.0380128, -0.06481393, -0.05880014], within: 7.3e-07}
