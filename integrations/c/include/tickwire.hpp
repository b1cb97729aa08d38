/**
 * Tickwire for C++17. A call that fails throws a tickwire::Error. Where exceptions are off, use tickwire.h.
 *
 * Levels and sessions can be moved and not copied, and are disposed of when they are destroyed.
 */
#ifndef TICKWIRE_HPP
#define TICKWIRE_HPP

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "tickwire.h"

namespace tickwire {

enum class ErrorKind : uint32_t;

/** A call that failed. */
class Error : public std::runtime_error {
  public:
    Error(tw_status status, const char *message) : std::runtime_error(message), status_(status) {}

    /** The sort of failure. */
    [[nodiscard]] ErrorKind kind() const noexcept { return static_cast<ErrorKind>(status_ - 1); }

  private:
    tw_status status_;
};

/** A parameter that takes any sort of string. */
class Text {
  public:
    Text(std::string_view text) : text_(text) {
        if (text.find('\0') != std::string_view::npos) {
            throw Error(TW_ERROR_BAD_ARGUMENT, "text cannot have a zero byte in it");
        }
    }
    Text(const std::string &text) : Text(std::string_view(text)) {}
    Text(const char *text)
        : Text(std::string_view(text != nullptr ? text : throw Error(TW_ERROR_BAD_ARGUMENT, "text cannot be null"))) {}

    [[nodiscard]] const char *c_str() const noexcept { return text_.c_str(); }

  private:
    std::string text_;
};

namespace detail {

inline void check(tw_status status) {
    if (status != TW_OK) {
        throw Error(status, tw_last_error());
    }
}

template <tw_status (*Dispose)(uint32_t)> class Handle {
  public:
    /** Takes over a handle of the C interface. */
    explicit Handle(uint32_t handle) noexcept : handle_(handle) {}
    Handle(const Handle &) = delete;
    Handle(Handle &&other) noexcept : handle_(std::exchange(other.handle_, 0)) {}
    Handle &operator=(const Handle &) = delete;
    Handle &operator=(Handle &&other) noexcept {
        Handle old(std::exchange(handle_, std::exchange(other.handle_, 0)));
        return *this;
    }
    ~Handle() { dispose(); }

    /** Frees it before it is destroyed. Any later call on it throws. */
    void dispose() noexcept {
        if (handle_ != 0) {
            Dispose(handle_);
        }
    }

    /** Its handle in the C interface. */
    [[nodiscard]] uint32_t handle() const noexcept { return handle_; }

  protected:
    uint32_t handle_;
};

template <class Own> struct Convert;
template <class Raw, class Own> void read(const Raw &raw, std::vector<Own> &own);

/** Fills what is there already, so that a frame keeps its memory. */
template <class Raw, class Own> void read(const Raw &raw, Own &own) {
    if constexpr (std::is_same_v<Own, std::string>) {
        own = raw;
    } else if constexpr (std::is_scalar_v<Own>) {
        own = static_cast<Own>(raw);
    } else {
        Convert<Own>::read(raw, own);
    }
}

template <class Raw, class Own> void read(const Raw &raw, std::optional<Own> &own) {
    if (raw != nullptr) {
        detail::read(*raw, own.emplace());
    }
}

template <class Raw, class Own> void read(const Raw &raw, std::vector<Own> &own) {
    own.resize(raw.count);
    for (size_t at = 0; at < raw.count; at++) {
        detail::read(raw.items[at], own[at]);
    }
}

/** Keeps the C form of a call's arguments until it is over. */
class Inputs {
  public:
    template <class Raw, class Own> const Raw *copy(const Own *own, size_t count) {
        auto all = std::make_shared<std::vector<Raw>>(count);
        kept_.push_back(all);
        for (size_t at = 0; at < count; at++) {
            Convert<Own>::write(*this, own[at], (*all)[at]);
        }
        return all->data();
    }

    template <class Number> void write(Number own, Number &raw) { raw = own; }

    void write(const std::string &own, const char *&raw) {
        auto text = std::make_shared<Text>(own);
        kept_.push_back(text);
        raw = text->c_str();
    }

    template <class Number, class Raw> void write(const std::vector<Number> &own, Raw &raw) {
        raw = {own.data(), own.size()};
    }

  private:
    std::vector<std::shared_ptr<void>> kept_;
};

} // namespace detail

/* GENERATED */

} // namespace tickwire

#endif
