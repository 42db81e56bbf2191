#include "apps/lib/control/conversions.hpp"
#include "apps/lib/control/destination.hpp"

using namespace ringtail;
using namespace ringtail::ctl;

Result<SnapshotOutput> ctl::read_output(const ringtail_ctl_snapshot_output* from) {
  RINGTAIL_LET(given, read_sized(from, "the snapshot output"));
  SnapshotOutput output{.name = text_or(given.name), .max_size = given.max_size};
  RINGTAIL_TRY(read_destination(given.path, given.tls, output.path, output.destination));
  return output;
}

const ringtail_ctl_snapshot_output* ctl::c_output(Arena& arena, const SnapshotOutput& output) {
  return arena.keep<ringtail_ctl_snapshot_output>({.name = arena.copy(output.name),
                                                   .path = arena.copy(location_of(output)),
                                                   .max_size = output.max_size,
                                                   .id = output.id,
                                                   .tls = c_tls(arena, output.destination)});
}

int ringtail_ctl_add_snapshot_output(const Handle* handle,
                                     const ringtail_ctl_snapshot_output* output) {
  return api_call(handle, [&](Client& client) -> Result<int> {
    RINGTAIL_LET(wanted, read_output(output));
    RINGTAIL_LET(added, client.ask(request::AddSnapshotOutput{handle->session, wanted}));
    return static_cast<int>(added.id);
  });
}

int ringtail_ctl_remove_snapshot_output(const Handle* handle, const char* name_or_id) {
  return api_call(handle, [&](Client& client) -> Result<int> {
    RINGTAIL_TRY(required(name_or_id, "the output's name"));
    return tell(client, request::RemoveSnapshotOutput{handle->session, name_or_id});
  });
}

int ringtail_ctl_list_snapshot_outputs(const Handle* handle,
                                       const ringtail_ctl_snapshot_output* const** outputs) {
  return api_call(handle, [&](Client& client) -> Result<int> {
    RINGTAIL_LET(status, status_for_list(client, *handle, outputs));
    Arena arena;
    return arena.hand_over(arena.each(status.config.snapshot_outputs, c_output), outputs);
  });
}

int ringtail_ctl_record_snapshot(const Handle* handle, const ringtail_ctl_snapshot_output* output,
                                 const ringtail_ctl_snapshot** snapshot) {
  return api_call(handle, [&](Client& client) -> Result<int> {
    RINGTAIL_LET(wanted, output != nullptr ? read_output(output) : SnapshotOutput{});
    RINGTAIL_LET(taken, client.ask(request::RecordSnapshot{handle->session, wanted}));
    keep_warnings(taken.warnings);
    if (snapshot != nullptr) {
      Arena arena;
      const auto* root = arena.keep<ringtail_ctl_snapshot>(
          {.paths = arena.copy(taken.paths), .counts = arena.keep(c_counts(taken.counts))});
      arena.release_with(root);
      *snapshot = root;
    }
    return 0;
  });
}
