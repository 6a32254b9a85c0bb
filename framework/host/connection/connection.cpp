#include "framework/host/connection/connection.hpp"

#include <driver_types.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <iostream>

namespace cudalab::host {
namespace {

/// For a process that is about to end. Another thread may be flushing the same text, so this waits for the stream's
/// lock. It gives up after a while, because a thread that has stopped may hold that lock for ever.
void flush_output() {
  constexpr int kMostMilliseconds = 500;
  for (int waited = 0; waited < kMostMilliseconds && ftrylockfile(stdout) != 0; ++waited) usleep(1000);
  fflush_unlocked(stdout);
  if (!std::ios::sync_with_stdio(true)) std::cout.flush();  // Passing true only asks.
}

/// The program has closed or replaced our descriptor. The backend reports SIGPIPE as that.
[[noreturn]] void lose_connection() {
  flush_output();
  std::signal(SIGPIPE, SIG_DFL);
  std::raise(SIGPIPE);
  _exit(1);
}

}  // namespace

Connection& connection() {
  static auto* const instance = new Connection;
  return *instance;
}

void flush_and_exit() {
  // The thread that stops the run and one that finds the socket closed may both come here, and would both print.
  static std::atomic<bool> taken = false;
  while (taken.exchange(true)) pause();
  flush_output();
  _exit(1);
}

void Connection::abandon() { close(socket_.exchange(-1)); }

void Connection::send(protocol::CommandHeader header, std::initializer_list<protocol::Bytes> parts) {
  if (!is_open()) return;
  const std::lock_guard lock(sending_);
  append(header, parts);
}

void Connection::flush() {
  if (!is_open()) return;
  const std::lock_guard lock(sending_);
  write_batch();
}

protocol::CallSiteId Connection::define_call_site(protocol::ThreadId thread, std::span<const std::uint64_t> frames) {
  if (!is_open()) return 0;
  const std::lock_guard lock(sending_);
  const protocol::DefineCallSite command;
  append({protocol::DefineCallSite::kCode, thread, ++sites_}, {protocol::bytes_of(command), std::as_bytes(frames)});
  return sites_;
}

void Connection::append(protocol::CommandHeader header, std::initializer_list<protocol::Bytes> parts) {
  const auto put = [this](protocol::Bytes bytes) {
    if (bytes.size() > batch_.size() - batch_size_) write_batch();
    if (bytes.size() > batch_.size()) return write_all(bytes);
    std::copy(bytes.begin(), bytes.end(), batch_.begin() + batch_size_);
    batch_size_ += bytes.size();
  };
  header.size = 0;
  for (const protocol::Bytes part : parts) header.size += part.size();
  put(protocol::bytes_of(header));
  for (const protocol::Bytes part : parts) put(part);
}

void Connection::write_batch() {
  write_all(std::span(batch_).first(batch_size_));
  batch_size_ = 0;
}

void Connection::write_all(protocol::Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent >= 0) {
      bytes = bytes.subspan(sent);
    } else if (errno == EPIPE || errno == ECONNRESET) {
      end_process();
    } else if (errno != EINTR) {
      lose_connection();
    }
  }
}

bool Connection::read_all(std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t got = recv(socket_, bytes.data(), bytes.size(), 0);
    if (got > 0) {
      bytes = bytes.subspan(got);
    } else if (got == 0 || errno == ECONNRESET) {
      return false;
    } else if (errno != EINTR) {
      lose_connection();
    }
  }
  return true;
}

bool Connection::receive_frame() {
  protocol::Reply reply;
  if (!read_all(std::as_writable_bytes(std::span(&reply, 1)))) return false;
  parked_ = reply.parked != 0;
  std::vector<std::byte> printed(reply.printed_size);
  if (!read_all(printed)) return false;
  if (!printed.empty()) std::fwrite(printed.data(), 1, printed.size(), stdout);
  std::vector<protocol::HostRangeState> states(reply.state_count);
  if (!read_all(std::as_writable_bytes(std::span(states)))) return false;

  std::unique_lock lock(receiving_);
  const auto addressed = [&](const Waiter* waiter) { return waiter->thread == reply.thread && !waiter->answered; };
  const auto found = reply.is_job != 0 ? waiters_.end() : std::find_if(waiters_.begin(), waiters_.end(), addressed);
  Waiter* waiter = found == waiters_.end() ? nullptr : *found;
  lock.unlock();
  const bool in_place = waiter != nullptr && reply.payload_size <= waiter->destination.size();
  std::vector<std::byte> payload(in_place ? 0 : reply.payload_size);
  if (!read_all(in_place ? waiter->destination.first(reply.payload_size) : std::span(payload))) return false;

  lock.lock();
  if (waiter != nullptr) {
    waiter->answer = {reply, std::move(payload), std::move(states)};
    waiter->answered = true;
    std::erase(waiters_, waiter);
  } else if (reply.is_job != 0) {
    jobs_.push_back({reply, std::move(payload), std::move(states)});
  }
  return true;
}

template <class Done>
bool Connection::receive_until(Done done) {
  std::unique_lock lock(receiving_);
  while (!done()) {
    if (closed_) return false;
    if (has_reader_) {
      received_.wait(lock);
      continue;
    }
    has_reader_ = true;
    lock.unlock();
    const bool received = receive_frame();
    lock.lock();
    has_reader_ = false;
    closed_ = !received;
    received_.notify_all();
  }
  return true;
}

Answer Connection::ask(protocol::CommandHeader header, protocol::Bytes command, const Payload& payload) {
  if (!is_open()) return {.reply = {.status = cudaErrorInitializationError}};
  Waiter waiter{header.thread, payload.answer};
  {
    const std::lock_guard lock(receiving_);
    waiters_.push_back(&waiter);
  }
  send(header, {command, payload.first, payload.second});
  flush();
  if (!receive_until([&] { return waiter.answered; })) end_process();
  return std::move(waiter.answer);
}

void Connection::ask_last(protocol::CommandHeader header, protocol::Bytes command) {
  send(header, {command});
  {
    const std::lock_guard lock(sending_);
    write_batch();
    exiting_ = true;
  }
  receive_until([] { return false; });
  socket_ = -1;
}

Answer Connection::next_job() {
  Answer job;
  const auto take = [&] {
    if (jobs_.empty()) return false;
    job = std::move(jobs_.front());
    jobs_.pop_front();
    return true;
  };
  if (!receive_until(take)) end_process();
  return job;
}

void Connection::end_process() {
  sending_.lock();  // Waits for a thread that is in the middle of its last command.
  const bool exiting = exiting_;
  sending_.unlock();
  if (exiting) {
    while (true) pause();  // The thread that called exit finishes the process.
  }
  flush_and_exit();
}

}  // namespace cudalab::host
