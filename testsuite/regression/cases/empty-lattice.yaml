# Free electrons in a body-centred cell of side 2 pi. The levels are |k + G|^2 / 2, with k = (0.1, 0.2, 0.3) and
# G = 0, (0, -1, -1), (-1, 0, -1), (-1, -1, 0).
system: |
  TheoryLevel = independent_particles
  PeriodicDimensions = 3
  a = 2*pi
  Spacing = a*sqrt(3)/2/14
  %LatticeParameters
   a | a | a
  %
  %LatticeVectors
   -0.5 | 0.5 | 0.5
   0.5 | -0.5 | 0.5
   0.5 | 0.5 | -0.5
  %
  %Species
   "nothing" | species_user_defined | potential_formula | "0" | valence | 8
  %
  %Coordinates
   "nothing" | 0 | 0 | 0
  %
  %KPoints
   1 | 0.1 | 0.2 | 0.3
  %
runs:
  gs:
    input: ""
    expect:
      - {levels: [0, 1, 2, 3], equals: [0.07, 0.57, 0.67, 0.77], within: 1e-5}
