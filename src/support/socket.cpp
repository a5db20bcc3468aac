#include "support/socket.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "support/error.h"
#include "support/format.h"
#include "support/text.h"

namespace shmemtune {
namespace {

using std::chrono::milliseconds;

/// A message is its length in hexadecimal digits, then its bytes.
constexpr std::size_t length_digits = 7;

Descriptor new_socket() {
    return Descriptor(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
}

sockaddr_in address_of(const Endpoint& endpoint) {
    sockaddr_in address{.sin_family = AF_INET,
                        .sin_port = htons(static_cast<std::uint16_t>(endpoint.port))};
    inet_pton(AF_INET, endpoint.address.c_str(), &address.sin_addr);
    return address;
}

sockaddr_in own_address(const Descriptor& socket) {
    sockaddr_in address{};
    socklen_t size = sizeof address;
    getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size);
    return address;
}

void set_option(const Descriptor& socket, int level, int name, int value) {
    setsockopt(socket.get(), level, name, &value, sizeof value);
}

bool wait_for(const Descriptor& socket, short events, milliseconds wait) {
    pollfd entry{socket.get(), events, 0};
    return poll(&entry, 1, static_cast<int>(wait.count())) > 0;
}

}  // namespace

Descriptor::~Descriptor() {
    if (number_ >= 0) close(number_);
}

bool is_ipv4_address(const std::string& text) {
    in_addr address{};
    return inet_pton(AF_INET, text.c_str(), &address) == 1;
}

int free_port(const std::string& address) {
    return Listener({address, 0}).port();
}

Connection::Connection(Descriptor socket) : socket_(std::move(socket)) {
    set_option(socket_, IPPROTO_TCP, TCP_NODELAY, 1);
    // A machine that dies closes nothing. This notices within half a minute.
    set_option(socket_, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(socket_, IPPROTO_TCP, TCP_KEEPIDLE, 10);
    set_option(socket_, IPPROTO_TCP, TCP_KEEPINTVL, 5);
    set_option(socket_, IPPROTO_TCP, TCP_KEEPCNT, 4);
}

std::optional<Connection> Connection::to(const Endpoint& endpoint, milliseconds wait) {
    Descriptor socket = new_socket();
    const sockaddr_in address = address_of(endpoint);
    if (connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 &&
        (errno != EINPROGRESS || !wait_for(socket, POLLOUT, wait))) {
        return std::nullopt;
    }
    int error = 0;
    socklen_t size = sizeof error;
    getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &size);
    // With no listener, TCP can connect a socket to itself.
    const sockaddr_in own = own_address(socket);
    if (error != 0 || std::memcmp(&own, &address, sizeof own) == 0) return std::nullopt;
    return Connection(std::move(socket));
}

void Connection::send(std::string_view message) {
    outgoing_ += formatted("{:0{}x}", message.size(), length_digits);
    outgoing_ += message;
    transfer(milliseconds(0));
}

bool Connection::flush(milliseconds wait) {
    if (!outgoing_.empty()) transfer(wait);
    return outgoing_.empty() || is_closed();
}

std::optional<std::string> Connection::receive(milliseconds wait) {
    if (auto message = take_message()) return message;
    transfer(wait);
    return take_message();
}

void Connection::transfer(milliseconds wait) {
    if (is_closed() || !wait_for(socket_, outgoing_.empty() ? POLLIN : POLLIN | POLLOUT, wait)) {
        return;
    }
    const ssize_t sent = ::send(socket_.get(), outgoing_.data(), outgoing_.size(), MSG_NOSIGNAL);
    if (sent > 0) outgoing_.erase(0, static_cast<std::size_t>(sent));
    std::array<char, 65536> chunk{};
    const ssize_t count = read(socket_.get(), chunk.data(), chunk.size());
    if (count > 0) {
        incoming_.append(chunk.data(), static_cast<std::size_t>(count));
    } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
        socket_ = Descriptor();
    }
}

std::optional<std::string> Connection::take_message() {
    if (incoming_.size() < length_digits) return std::nullopt;
    const auto length = parse_count(std::string_view(incoming_).substr(0, length_digits), 16);
    if (!length) socket_ = Descriptor();
    if (!length || incoming_.size() < length_digits + *length) return std::nullopt;
    std::string message = incoming_.substr(length_digits, *length);
    incoming_.erase(0, length_digits + *length);
    return message;
}

Listener::Listener(const Endpoint& endpoint) : socket_(new_socket()) {
    set_option(socket_, SOL_SOCKET, SO_REUSEADDR, 1);
    const sockaddr_in address = address_of(endpoint);
    if (bind(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        listen(socket_.get(), SOMAXCONN) != 0) {
        const std::string reason = std::strerror(errno);
        throw UserError(formatted("cannot listen on {}: {}", endpoint.text(), reason));
    }
}

int Listener::port() const {
    return ntohs(own_address(socket_).sin_port);
}

std::optional<Connection> Listener::accept(milliseconds wait) {
    if (!wait_for(socket_, POLLIN, wait)) return std::nullopt;
    Descriptor accepted(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    if (!accepted) return std::nullopt;
    return Connection(std::move(accepted));
}

}  // namespace shmemtune
