#include "apps/analysis/stats/stats.hpp"

#include "apps/analysis/text/buffered_writer.hpp"

namespace ringtail::analysis {

Result<> stats(Source& source, const StatsOptions& options) {
  RINGTAIL_LET(output, BufferedWriter::open(std::nullopt, source.progress));
  RINGTAIL_TRY(options.wanted.check(source));
  source.expect_passes(1);
  Model model(source);
  const Statistics statistics = gather_statistics(model, options.wanted);
  (options.as_json ? append_stats_json : append_stats_text)(output.text, model, statistics,
                                                            options);
  return output.finish();
}

}  // namespace ringtail::analysis
