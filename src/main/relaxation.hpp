#pragma once

#include <memory>

#include "main/job.hpp"
#include "solver/workplace.hpp"

namespace cuttle {

/// Each cell needs a model of its own, so this takes over the job's, which is no longer valid afterwards. `given` is
/// the input without the choices of Accuracy.
Outcome run_cell_relaxation(const Job& job, const Input& given, Workplace& workplace, std::unique_ptr<Model> model);

}  // namespace cuttle
