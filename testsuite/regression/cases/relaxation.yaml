# FIRE and BFGS relax Na2 to the same energy, and leave no force on the atom that may move.
system: |
  CalculationMode = go
  FromScratch = yes
  BoxShape = sphere
  Radius = 11
  Spacing = 0.8
  %Coordinates
   "Na" | 0 | 0 | -2.8 | no
   "Na" | 0 | 0 | 3.4
  %
  GOTolerance = 2e-5
  ConvRelDens = 1e-7
runs:
  fire:
    input: |
      GOFireMass = 0.05
    expect:
      - {forces: [1], equals: [0, 0, 0], within: 2e-5}
  bfgs:
    input: |
      GOMethod = cg_bfgs
    expect:
      - {forces: [1], equals: [0, 0, 0], within: 2e-5}
      - {result: energy.total, as_in: fire, within: 1e-7}
