#pragma once

#include <sys/types.h>

#include <cstdio>
#include <string>

#include "apps/analysis/query/result_printer.hpp"
#include "protocol/os/unique_fd.hpp"

namespace ringtail::analysis {

/// An application on a Spark cluster, which spark-submit starts at the first statement.
/// spark_driver.py is its other end, and describes what the two say.
class SparkSession {
 public:
  SparkSession(std::string master, std::string driver)
      : master_(std::move(master)), driver_(std::move(driver)) {}
  SparkSession(const SparkSession&) = delete;
  ~SparkSession() { end(false); }

  /// As `run_statement`. With no `printer`, any rows are dropped.
  Result<> run(const std::string& sql, ResultPrinter* printer);

 private:
  Result<> start();
  Result<> read_answer(ResultPrinter* printer);
  void end(bool at_once);

  std::string master_;
  std::string driver_;
  pid_t process_ = 0;
  /// Both ends of a pipe, which the driver opens through /proc.
  UniqueFd requests_;
  UniqueFd requests_exit_;
  std::FILE* answers_ = nullptr;
};

}  // namespace ringtail::analysis
