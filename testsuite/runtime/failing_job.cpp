// A job in which the ranks named on the command line fail, as RANK or RANK+MILLISECONDS, while the others wait for
// them in a collective call.

#include <chrono>
#include <cstdio>
#include <cuttle/error.hpp>
#include <string>
#include <thread>

#include "basic/mpi_session.hpp"

int main(int argc, char** argv) {
  const cuttle::MpiSession session;
  try {
    const cuttle::Communicator world = session.world();
    world.barrier();
    for (int i = 1; i < argc; ++i) {
      int rank = 0, delay = 0;
      if (std::sscanf(argv[i], "%d+%d", &rank, &delay) < 1 || rank != world.rank()) continue;
      std::this_thread::sleep_for(std::chrono::milliseconds(delay));
      throw cuttle::NumericalError("trouble at " + std::to_string(rank));
    }
    world.barrier();
    return 0;
  } catch (const std::exception& error) {
    return session.fail(error,
                        [](const cuttle::Failure& failure) { std::fprintf(stderr, "Reporter %d\n", failure.rank); });
  }
}
