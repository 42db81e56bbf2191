#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "apps/relay/live_view.hpp"
#include "protocol/messages/stream_frames.hpp"

namespace ringtail::relay {

/// Passes what a live session's sender sends on to the views of its viewers. It keeps no packet
/// while there is none. Any thread may use it.
class LiveFeed {
 public:
  /// `directory` is where the session's traces are stored.
  LiveFeed(stream::Hello greeting, std::string directory);

  /// For every message but a packet, once it has been stored.
  void follow(const stream::Frame& frame);
  void add(const stream::Packet& packet, std::string_view body, LiveGap gap);
  void end();

  /// A view that begins at the present, and lasts as long as the pointer. Only use it under `lock`.
  std::shared_ptr<LiveView> attach();
  std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }

  struct Size {
    std::size_t viewers = 0;
    std::size_t streams = 0;
  };
  Size size();

  const std::uint64_t id = new_live_id();
  const stream::Hello hello;

 private:
  template <class Work>
  void for_each_view(const Work& work);

  /// Without metadata if `metadata` cannot be read.
  LiveTrace as_viewers_see(const std::string& path, std::string_view metadata) const;
  std::shared_ptr<LiveSource> source_of(const stream::Packet& packet);
  void describe(const std::string& path, std::string_view metadata);
  void close(const std::string& stream_path);

  const std::string directory_;
  const std::shared_ptr<LiveSource> pacer_;
  std::mutex mutex_;
  std::list<std::weak_ptr<LiveView>> views_;
  /// By path: the streams that are open, and the traces that those have.
  std::map<std::string, std::shared_ptr<LiveSource>> sources_;
  std::map<std::string, std::shared_ptr<LiveTrace>> traces_;
  std::uint64_t watermark_ = 0;
  bool has_ended_ = false;
};

}  // namespace ringtail::relay
