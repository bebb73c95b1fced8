#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "lib/os/descriptor.h"
#include "lib/support/system.h"

// What each system does in its own way: windows.cpp, or posix.cpp with one of linux.cpp, macos.cpp
// and web.cpp. A call that fails returns false, -1 or nothing, and lastError() says why.
namespace resize_fix::platform {

std::error_code lastError();

// Files.

enum class Access : uint8_t {
  Read,
  // For a file that someone else chose: follows no link, and does not wait for a pipe's writer.
  ReadUntrusted,
  // Opens something that already exists, such as a device.
  Write,
};
Descriptor open(const std::filesystem::path& path, Access access);

// Read and write for everyone, which the umask then narrows.
constexpr uint32_t kUsualPermissions = 0666;
// Fails if the name is taken. The file is never more public than `standsFor`, if that exists.
// Otherwise it gets `permissions` less the umask, or on Windows the permissions of its folder.
Descriptor create(const std::filesystem::path& path, const std::filesystem::path& standsFor = {},
                  uint32_t permissions = kUsualPermissions);
// Gives a created file the owner and permissions of `standsFor`, and reports delayed write errors.
bool finishWriting(const Descriptor& file, const std::filesystem::path& standsFor, bool syncs);
// A private file that is deleted when it is closed.
Descriptor createTemporary(const std::filesystem::path& path);
// Fails if the name is taken.
bool createPrivateFolder(const std::filesystem::path& path);

struct FileStatus {
  enum class Kind : uint8_t { Regular, Folder, Device, Stream };
  Kind kind;
  uint64_t size;
  // The same under every name of one file.
  std::pair<uint64_t, uint64_t> identity;
  // The nine bits of POSIX. Windows has none, and gives the usual ones.
  uint32_t permissions = kUsualPermissions;
};
std::optional<FileStatus> statusOf(const Descriptor& file);
std::optional<FileStatus> statusOf(const std::filesystem::path& path);
// Whether the file exists, and either this user may not write to it or nobody may. The second case
// lets `chmod a-w` protect a file from root too.
bool isReadOnly(const std::filesystem::path& path);
// Also a junction on Windows.
bool isLink(const std::filesystem::path& path);
// The absolute path, with all links resolved.
std::optional<std::filesystem::path> realPath(const std::filesystem::path& path);
// Where an open file really is.
std::optional<std::filesystem::path> pathOf(const Descriptor& file);

// Each returns the number of bytes transferred, which may be fewer than asked for, and is 0 at the
// end of the file.
int64_t readSome(const Descriptor& from, char* into, size_t length);
int64_t readSomeAt(const Descriptor& from, uint64_t offset, char* into, size_t length);
int64_t writeSome(const Descriptor& to, std::string_view bytes);
// Appends a range of a file without copying it through this process. Returns 0 if the system
// cannot.
uint64_t copyRange(const Descriptor& from, uint64_t offset, uint64_t length, const Descriptor& to);

// Hints, which a system may ignore.
void reserve(const Descriptor& file, uint64_t length);
// Starts writing to the disk, so that a later sync has little left to wait for.
void startWriteback(const Descriptor& file);
void syncFolder(const std::filesystem::path& folder);
// Waits until no other process of this tool has locked the folder, and then locks it until the
// result is closed.
Descriptor lockFolder(const std::filesystem::path& folder);

// Replaces the file atomically. Windows refuses while `to` is open.
bool replace(const std::filesystem::path& from, const std::filesystem::path& to);
// Fails rather than replace a file.
bool renameToNewName(const std::filesystem::path& from, const std::filesystem::path& to);

// Names.

// Gives the same result for two names that this system's file systems treat as equal.
std::string foldCase(const std::string& name);
// Matches one name against a pattern with *, ? and [...].
bool matchesGlob(const std::string& glob, const std::string& name);
// Expands the wildcards in an argument, on systems whose shell leaves that to the program.
std::vector<std::string> expandWildcards(const std::string& path);

// Standard streams.

// Sets up binary streams and long paths, and prepares the heap, on systems that need it.
void startProgram();
// Nothing if the stream is closed.
Descriptor duplicate(std::FILE* stream);
// Opens the null device for a closed stream, so that no other file takes its place.
bool fillIfClosed(std::FILE* stream);
bool isTerminal(std::FILE* stream);
// In columns, or 0 if the stream is no terminal.
size_t widthOf(std::FILE* stream);
// False if the terminal would show escape sequences as text.
bool enableColour(std::FILE* terminal);
// UTF-8, flushed.
bool print(std::FILE* stream, std::string_view text);
// Sends this process's standard output and error nowhere.
void silence();

// Processes and signals.

// Empty if it is not set.
std::string variable(const char* name);
// Empty if it is not known.
std::string hostName();
void setVariable(const char* name, const char* value);
std::optional<std::filesystem::path> programPath();

// Sends Ctrl-C and similar signals to interrupt::arrive.
void catchInterrupts();
// Ends the process as if the signal had not been caught.
void dieOf(int signal);

struct Child {
  // For both directions.
  Descriptor channel;
  // Windows identifies the child by its job object, and other systems by its process ID.
  Descriptor job{};
  int process = -1;
};
// Forks a child that calls `serve` and ends with its parent. Windows has no fork, so it starts the
// program again, and channelToParent() returns the channel in that new process.
std::optional<Child> startChild(const std::function<void(const Descriptor&)>& serve);
Descriptor channelToParent();
// As writeSome, but a closed channel raises no signal.
int64_t sendSome(const Descriptor& channel, std::string_view bytes);
// Waits until some channel is readable or closed, and returns which ones are. A null entry is never
// ready.
std::vector<bool> awaitAny(const std::vector<const Descriptor*>& channels,
                           std::chrono::milliseconds time);
enum class Stop : uint8_t {
  // Lets the child remove its temporary files.
  Terminate,
  // Like Terminate, but works even if the child ignores SIGTERM.
  Interrupt,
  Kill,
};
void stop(const Child& child, Stop how);
// Closes the channel, and waits until the child has exited.
void dismiss(Child& child);

// Libraries.

// "libNAME.so" on Linux.
std::string libraryName(std::string_view name);
// For a file name without a folder, the system searches for the library. Returns null if the
// library lacks the function. Throws Error if the library does not load.
void* loadFunction(const std::filesystem::path& library, const char* name);

}  // namespace resize_fix::platform

namespace resize_fix {

inline std::string lastSystemError() {
  return platform::lastError().message();
}

}  // namespace resize_fix
