// The main function of every test program. It takes GoogleTest's flags and --backend=NAME.

#include <gtest/gtest.h>
#include <mpi.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string>
#include <string_view>

#include "support/backend.hpp"

namespace {

constexpr int skipped = 77;

int run_tests(int argc, char** argv, int rank) {
  std::string backend = "host";
  for (int i = 1; i < argc; ++i) {
    const std::string_view argument = argv[i], flag = "--backend=";
    if (argument == "--help") return RUN_ALL_TESTS();
    if (!argument.starts_with(flag)) {
      std::fprintf(stderr, "unknown argument %s\n", argv[i]);
      return EXIT_FAILURE;
    }
    backend = argument.substr(flag.size());
  }
  if (!cuttle::test::open_backend(backend, rank)) return skipped;
  const int status = RUN_ALL_TESTS();
  cuttle::test::close_backend();
  if (!GTEST_FLAG_GET(list_tests) && testing::UnitTest::GetInstance()->test_to_run_count() == 0) {
    std::fputs("no test matches the filter\n", stderr);
    return EXIT_FAILURE;
  }
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  const bool launched = std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr || std::getenv("PMI_SIZE") != nullptr;
  int rank = 0;
  if (launched) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  }
  GTEST_FLAG_SET(brief, rank > 0);
  setenv("RC_PARAMS", "seed=1", /*overwrite=*/0);
  testing::InitGoogleTest(&argc, argv);
  int status = EXIT_FAILURE;
  try {
    status = run_tests(argc, argv, rank);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  if (launched) MPI_Finalize();
  return status;
}
