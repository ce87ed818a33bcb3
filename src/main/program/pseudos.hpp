#pragma once

#include <string>

#include "basic/log.hpp"

namespace cuttle {

/// Lists the sets, and the folders in which each was found.
void list_pseudo_sets(Log& log);

struct InstallRequest {
  std::string set;
  /// An archive, a folder, a file or a URL. Empty for the publisher's.
  std::string source;
  /// Whether to leave out the files that fail the checks, where otherwise nothing would be installed.
  bool skip_bad = false;
};
/// Checks a set's files, and then replaces the set in the user's folder. It writes nowhere else.
void install_pseudo_set(const InstallRequest& request, Log& log);

}  // namespace cuttle
