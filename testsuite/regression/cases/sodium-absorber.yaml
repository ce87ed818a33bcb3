# Na2 ionised by a strong pulse, with a mask at the edge of the box.
# The figures are those of Octopus 13.0.
slow: true
system: |
  PseudopotentialSet = hgh_lda
  XCFunctional = lda_x + lda_c_pz
  BoxShape = sphere
  Radius = 16.0
  Spacing = 0.6
  %Coordinates
   "Na" | 0 | 0 | -2.9
   "Na" | 0 | 0 | 2.9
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
      - {info: "# inner mesh", equals: 79501, within: 0}
      - {info: Total, equals: -0.4168091, within: 0.0002}
      - {levels: [0], equals: -0.118253, within: 0.0001}
  td:
    input: |
      CalculationMode = td
      TDPropagator = aetrs
      TDTimeStep = 0.1
      TDMaxSteps = 500
      %TDExternalFields
       electric_field | 1 | 0 | 0 | 0.3 | "pulse"
      %
      %TDFunctions
       "pulse" | tdf_gaussian | 0.05 | 8.0 | 16.0
      %
      AbsorbingBoundaries = mask
      ABWidth = 4.0
      %TDOutput
       multipoles
      %
    expect:
      - {table: td.general/multipoles, rows: [250, 500], columns: [2],
         equals: [1.990542967, 1.954367208], within: 0.001}
      - {table: td.general/multipoles, rows: [0, 125, 250, 500], columns: [3], from_first: true,
         equals: [-0.3630891, -1.888074658, 2.117090164], within: 0.014}
