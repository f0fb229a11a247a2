// RapidJSON is a C++ library; this file only gives its event parser C linkage.
#include "runtime/data/json_events.h"

#include <cstdlib>
#include <rapidjson/error/en.h>
#include <rapidjson/filereadstream.h>
#include <rapidjson/reader.h>

namespace {

// The global `new` would bring C++'s exceptions into every sampler.
struct Heap : rapidjson::CrtAllocator {
    static void *operator new(size_t size) noexcept { return std::malloc(size); }
    static void operator delete(void *memory) { std::free(memory); }
};

struct Relay : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Relay> {
    JsonListener *listener = nullptr;
    void *state = nullptr;

    bool send(JsonEvent event, const char *text = "", size_t length = 0) const {
        return listener(state, event, text, length);
    }
    bool Null() const { return send(EVENT_NULL); }
    bool Bool(bool value) const { return send(EVENT_NUMBER, value ? "1" : "0", 1); }
    bool RawNumber(const char *text, unsigned length, bool) const { return send(EVENT_NUMBER, text, length); }
    bool String(const char *text, unsigned length, bool) const { return send(EVENT_STRING, text, length); }
    bool Key(const char *text, unsigned length, bool) const { return send(EVENT_KEY, text, length); }
    bool StartArray() const { return send(EVENT_OPEN_ARRAY); }
    bool EndArray(unsigned) const { return send(EVENT_CLOSE_ARRAY); }
    bool StartObject() const { return send(EVENT_OPEN_OBJECT); }
    bool EndObject(unsigned) const { return send(EVENT_CLOSE_OBJECT); }
};

} // namespace

const char *json_events(FILE *in, JsonListener *listener, void *state, size_t *offset) {
    constexpr unsigned flags = rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseNanAndInfFlag |
                               rapidjson::kParseIterativeFlag | rapidjson::kParseValidateEncodingFlag;
    char buffer[1 << 16];
    rapidjson::FileReadStream stream(in, buffer, sizeof buffer);
    Relay relay;
    relay.listener = listener;
    relay.state = state;
    Heap heap;
    rapidjson::GenericReader<rapidjson::UTF8<>, rapidjson::UTF8<>, Heap> reader(&heap);
    const rapidjson::ParseResult result = reader.Parse<flags>(stream, relay);
    *offset = result.Offset();
    return result.IsError() ? rapidjson::GetParseError_En(result.Code()) : nullptr;
}
