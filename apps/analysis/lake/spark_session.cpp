#include "apps/analysis/lake/spark_session.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "apps/analysis/text/escape.hpp"
#include "protocol/os/exec.hpp"

namespace ringtail::analysis {
namespace {

constexpr char kAnswerMark = '\x1e';

/// Nothing at the end, or after a signal.
std::optional<std::string> next_line_of(std::FILE* file) {
  char* text = nullptr;
  std::size_t room = 0;
  const ssize_t size = ::getline(&text, &room, file);
  const std::unique_ptr<char, void (*)(void*)> owner(text, std::free);
  return size > 0 && text[size - 1] == '\n' ? std::optional(std::string(text, size - 1))
                                            : std::nullopt;
}

}  // namespace

Result<> SparkSession::start() {
  std::array<int, 2> requests{};
  std::array<int, 2> answers{};
  if (::pipe2(requests.data(), O_CLOEXEC) != 0 || ::pipe2(answers.data(), O_CLOEXEC) != 0) {
    return fail_errno("cannot start Spark");
  }
  requests_exit_.reset(requests[0]);
  requests_.reset(requests[1]);
  answers_ = ::fdopen(answers[0], "r");
  const UniqueFd output(answers[1]);

  const char* home = std::getenv("SPARK_HOME");
  const std::vector<std::string> command{
      home != nullptr && *home != '\0' ? std::string(home) + "/bin/spark-submit" : "spark-submit",
      "--master",
      master_,
      "--name",
      "ringtail query",
      "--conf",
      "spark.log.level=WARN",
      driver_,
      fmt::format("/proc/{}/fd/{}", ::getpid(), requests[0])};
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  const int error = ::posix_spawnp(&process_, command[0].c_str(), &actions, nullptr,
                                   exec_vector(command).data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    process_ = 0;
    return error == ENOENT ? fail(ErrorCode::not_found,
                                  "--spark needs Spark's spark-submit, in PATH or in SPARK_HOME")
                           : fail_errno("cannot run " + quote(command[0]), error);
  }
  // The driver answers once it reads the pipe, which then has no other reader.
  RINGTAIL_TRY(read_answer(nullptr));
  requests_exit_.reset();
  return {};
}

Result<> SparkSession::run(const std::string& sql, ResultPrinter* printer) {
  if (const Result<> started = process_ == 0 ? start() : Result<>(); !started) {
    end(true);
    return started;
  }
  TextBuffer request;
  append_json_string(request, sql);
  request << '\n';
  // If the driver has gone, the lack of an answer tells.
  std::ignore = ::write(requests_.get(), request.view().data(), request.size());
  return read_answer(printer);
}

Result<> SparkSession::read_answer(ResultPrinter* printer) try {
  while (const std::optional<std::string> line = next_line_of(answers_)) {
    if (!line->starts_with(kAnswerMark)) {
      std::fprintf(stderr, "%s\n", printable_text(*line).c_str());
      continue;
    }
    const auto json = nlohmann::ordered_json::parse(line->substr(1));
    if (json.contains("error")) {
      return fail(ErrorCode::invalid_argument, json["error"]);
    }
    if (json.contains("end")) {
      return {};
    }
    if (printer != nullptr && json.contains("columns")) {
      std::vector<ResultColumn> columns;
      for (const auto& column : json["columns"]) {
        const auto& form = column.at(1);
        columns.push_back({column.at(0), form == "text"     ? CellForm::text
                                         : form == "number" ? CellForm::number
                                                            : CellForm::json});
      }
      printer->begin(std::move(columns));
    } else if (printer != nullptr) {
      ResultRow row;
      for (const auto& cell : json) {
        row.push_back(cell.is_null() ? std::nullopt : std::optional(cell.get<std::string>()));
      }
      if (!printer->add(row)) {
        end(true);
        return {};
      }
    }
  }
  end(true);
  return fail(ErrorCode::system, "Spark ended without an answer");
} catch (const nlohmann::json::exception& error) {
  end(true);
  return fail(ErrorCode::malformed, std::string("cannot read Spark's answer: ") + error.what());
}

void SparkSession::end(bool at_once) {
  requests_.reset();
  if (answers_ != nullptr) {
    std::fclose(std::exchange(answers_, nullptr));
  }
  if (const pid_t process = std::exchange(process_, 0); process != 0) {
    if (at_once) {
      ::kill(process, SIGTERM);
    }
    ::waitpid(process, nullptr, 0);
  }
}

}  // namespace ringtail::analysis
