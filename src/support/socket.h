#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace shmemtune {

/// An open file, pipe or socket, closed when it goes out of scope.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor();

    [[nodiscard]] int get() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

private:
    int number_;
};

struct Endpoint {
    std::string address;  ///< IPv4, in numbers.
    int port = 0;

    [[nodiscard]] std::string text() const { return address + ":" + std::to_string(port); }
};

bool is_ipv4_address(const std::string& text);

/// A TCP port that nothing listened on a moment ago.
int free_port(const std::string& address);

/// Whole messages over TCP. No call waits longer than it is told to.
class Connection {
public:
    explicit Connection(Descriptor socket);

    /// Nothing if no one has answered in time.
    static std::optional<Connection> to(const Endpoint& endpoint, std::chrono::milliseconds wait);

    /// What the socket does not take at once is sent during `flush` and `receive`.
    void send(std::string_view message);

    /// True once nothing is left that can be sent.
    bool flush(std::chrono::milliseconds wait);

    std::optional<std::string> receive(std::chrono::milliseconds wait);

    /// The other side has gone, or sent something that is no message.
    [[nodiscard]] bool is_closed() const { return !socket_; }

private:
    void transfer(std::chrono::milliseconds wait);
    std::optional<std::string> take_message();

    Descriptor socket_;
    std::string incoming_;
    std::string outgoing_;
};

class Listener {
public:
    /// Throws UserError. Port 0 takes any that is free.
    explicit Listener(const Endpoint& endpoint);

    [[nodiscard]] int port() const;
    std::optional<Connection> accept(std::chrono::milliseconds wait);

private:
    Descriptor socket_;
};

}  // namespace shmemtune
