CalculationMode:
  section: Calculation
  type: option
  default: gs
  options:
    gs: {value: 1, text: The ground state.}
    unocc: {value: 2, text: More states or other k-points in the potential of a stored ground state.}
    td: {value: 3, text: Real-time propagation from a stored ground state.}
    go: {value: 5, text: Relaxation of the atoms' positions.}
  refused_options:
    {opt_control: 7, em_resp: 8, casida: 9, vdw: 11, vib_modes: 12, one_shot: 14, kdotp: 15, dummy: 17, invert_ks: 18,
     test: 19, recipe: 99}
  text: What to calculate.

FromScratch:
  section: Calculation
  type: logical
  default: no
  text: Ignore this mode's own checkpoint. `td` and `unocc` still start from the stored ground state.

RestartWrite:
  section: Execution
  type: logical
  default: yes
  text: Write checkpoints. A run that is asked to stop writes one in any case.

RestartWriteInterval:
  section: Execution
  type: integer
  range: "[1, inf)"
  default_text: 50, leaving out those that would take more than 2% of the time
  text: The SCF iterations or time steps between checkpoints. One is also written at the end.

RestartFixedOccupations:
  section: Propagation
  type: logical
  default: yes
  text: >-
    Propagate with the occupations of the stored ground state, unless the input has an `Occupations` block. With `no`,
    they are found again from the stored eigenvalues.

ProfilingMode:
  section: Execution
  type: options
  default: "no"
  options:
    "no": 0
    prof_time: 1
    prof_memory: 2
    prof_memory_full: 4
  ignored_options: {likwid: 8, prof_io: 16}
  text: >-
    Any value but `no` waits for the device at the edges of each phase, and gives the full table of time, bandwidth and
    flop rate by phase, in the log and in `results.yaml`.

ParKPoints:
  section: Parallelisation
  type: integer
  default: auto
  range: "[1, inf)"
  options: {auto: -1, "no": 0}
  text: The number of groups of ranks that share the k-points and spins.

ParStates:
  section: Parallelisation
  type: integer
  default: auto
  range: "[1, inf)"
  options: {auto: -1, "no": 0}
  text: The number of groups of ranks that share the states of each k-point.

ParDomains:
  section: Parallelisation
  type: integer
  default: auto
  range: "[1, inf)"
  options: {auto: -1, "no": 0}
  text: The number of slabs that the box is cut into. The product of the three `Par` variables is the number of ranks.

TheoryLevel:
  section: Hamiltonian
  type: option
  default: kohn_sham
  options:
    kohn_sham: {value: 4, text: Density-functional theory.}
    independent_particles: {value: 2, text: "No Hartree, exchange or correlation potential."}
  refused_options: {hartree: 1, hartree_fock: 3, generalized_kohn_sham: 5, rdmft: 7}
  text: How the electrons interact.

ForceComplex:
  section: States
  type: logical
  default: no
  text: Use complex states where real ones would do. Propagation is always complex, and does not need this.

MaximumIter:
  section: SCF
  type: integer
  default: 200
  range: "[-1, inf)"
  text: The most iterations of the SCF or of `unocc`; -1 for no limit.

ConvRelDens:
  section: SCF
  type: real
  default: 1e-6
  text: >-
    The tolerance on the integral of |output density - input density|, for each electron. The SCF ends when all the
    `Conv` tolerances above zero hold, and the residuals of the occupied states are of that order too.

ConvAbsDens:
  section: SCF
  type: real
  default: 0
  text: The tolerance on the integral of |output density - input density|.

ConvEnergy:
  section: SCF
  type: real
  default: 0
  text: The tolerance on the change of the total energy in one iteration.

ConvAbsEv:
  section: SCF
  type: real
  default: 0
  text: The tolerance on the change of the sum of eigenvalues in one iteration.

ConvRelEv:
  section: SCF
  type: real
  default: 0
  text: The tolerance on the relative change of the sum of eigenvalues in one iteration.

ConvEigenError:
  section: SCF
  type: logical
  default: no
  text: The SCF goes on until every state, empty ones too, meets `EigensolverTolerance`.

EigensolverTolerance:
  section: SCF
  type: real
  default: 1e-7
  range: (0, inf)
  text: The largest residual |H psi - e psi| of a converged state, for `unocc` and `ConvEigenError`.

ExtraStatesToConverge:
  section: SCF
  type: integer
  range: "[0, inf)"
  default_text: all
  text: How many of the `ExtraStates` have to converge in `unocc`.

TDPropagator:
  section: Propagation
  type: option
  default_text: etrs if `TDTimeStep` is given, else exp_mid4
  options:
    etrs: {value: 2, text: "Two half steps, the second in the potential of a trial step."}
    aetrs: {value: 3, text: "Two half steps, the second in an extrapolated potential."}
    exp_mid: {value: 4, text: One step in the potential extrapolated to its middle.}
    exp_mid4: {value: 100, text: "As `exp_mid`, corrected so that the linear response is of fourth order in the step. Not in Octopus."}
  refused_options:
    {caetrs: 12, crank_nicolson: 5, crank_nicholson: 5, crank_nicolson_sparskit: 6, crank_nicholson_sparskit: 6, magnus: 7,
     qoct_tddft_propagator: 10, runge_kutta4: 13, runge_kutta2: 14, expl_runge_kutta4: 15, cfmagnus4: 16}
  text: The scheme of a time step.

TDExponentialMethod:
  section: Propagation
  type: option
  default_text: chebyshev_graded for exp_mid4, else taylor
  options:
    lanczos: {value: 2, text: "A Krylov space of up to `TDExpOrder` vectors, to `TDLanczosTol`."}
    taylor: {value: 3, text: "The series up to `TDExpOrder`. It limits the step."}
    chebyshev: {value: 4, text: "As many terms as an error of 1e-12 takes, at any step."}
    chebyshev_graded: {value: 100, text: "An error of 1e-10 at the electrons' energies, rising to 1e-3 at the top of the grid's spectrum. Not in Octopus."}
  text: How the exponential of the Hamiltonian is applied.

TDExpOrder:
  section: Propagation
  type: integer
  range: "[1, 100]"
  default_text: 4, or 16 for lanczos
  text: The order of the Taylor series, or the most Lanczos steps. Chebyshev expansions find their own.

TDLanczosTol:
  section: Propagation
  type: real
  default: 1e-5
  range: (0, inf)
  text: The residual at which the Lanczos exponential stops.

TDTimeStep:
  section: Propagation
  type: real
  range: (0, 1000]
  default_text: chosen from the spectrum
  text: The time step. The log gives it beside the limit of stability.

TDMaxSteps:
  section: Propagation
  type: integer
  default: 1500
  range: "[0, inf)"
  text: The step at which the propagation ends, counted from time zero.

TDPropagationTime:
  section: Propagation
  type: real
  range: (0, inf)
  default_text: none
  text: The time at which the propagation ends, in place of `TDMaxSteps`.

TDEnergyUpdateIter:
  section: Propagation
  type: integer
  default: 10
  range: "[1, inf)"
  text: The steps between evaluations of the energy and the eigenvalues. The rows between repeat the last.

MoveIons:
  section: Propagation
  type: logical
  default_text: yes if the atoms have velocities
  text: Move the ions by Ehrenfest's forces.
