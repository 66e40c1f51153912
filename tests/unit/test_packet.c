#include <signal.h>
#include <string.h>
#include <sys/socket.h>

#include "common/protocol/packet_pipe.h"
#include "common/util/cleanup.h"
#include "common/util/error.h"
#include "tests/unit/unit.h"

static void packets_survive_any_cutting_of_the_stream(G_GNUC_UNUSED void **state)
{
    static const uint8_t text[] = "0123456789";
    g_autoptr(GByteArray) stream = g_byte_array_new();
    for (size_t length = 0; length < 10; length++)
        packet_encode(stream, &(struct packet){PACKET_JOB + length, text, length});

    for (size_t piece = 1; piece <= stream->len; piece++) {
        struct packet_decoder decoder = {0};
        struct packet packet;
        size_t seen = 0;
        for (size_t at = 0; at < stream->len; at += piece) {
            packet_decoder_feed(&decoder, stream->data + at, MIN(piece, stream->len - at));
            for (; packet_decoder_next(&decoder, &packet, NULL); seen++) {
                assert_int_equal(packet.type, PACKET_JOB + seen);
                assert_int_equal(packet.length, seen);
                assert_memory_equal(packet.bytes, text, seen);
            }
        }
        assert_int_equal(seen, 10);
        packet_decoder_clear(&decoder);
    }
}

static void bad_header_fails_before_any_body_arrives(G_GNUC_UNUSED void **state)
{
    static const uint8_t headers[][PACKET_HEADER_BYTES] = {
        {0}, {PACKET_TYPES}, {PACKET_LOG, 1, 0, 0x10, 0}, {PACKET_LOG, 0xff, 0xff, 0xff, 0xff}};
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
        struct packet_decoder decoder = {0};
        struct packet packet;
        g_autoptr(GError) error = NULL;
        packet_decoder_feed(&decoder, headers[i], PACKET_HEADER_BYTES);
        assert_false(packet_decoder_next(&decoder, &packet, &error));
        assert_string_equal(error_code(error), "bad_packet");
        packet_decoder_clear(&decoder);
    }
}

enum {
    TRANSFER_PACKETS = 16
};

struct transfer {
    struct packet_pipe *sender, *receiver;
    int sent, received;
    bool ended;
};

static void send_more(void *data)
{
    static uint8_t block[PACKET_MAX_BYTES];
    struct transfer *transfer = data;
    while (transfer->sent < TRANSFER_PACKETS && !packet_pipe_congested(transfer->sender)) {
        block[0] = transfer->sent++;
        packet_pipe_send(transfer->sender, PACKET_UPLOAD, block, sizeof block);
    }
    if (transfer->sent == TRANSFER_PACKETS)
        packet_pipe_finish(transfer->sender);
}

static void on_packet(const struct packet *packet, void *data)
{
    struct transfer *transfer = data;
    assert_int_equal(packet->bytes[0], transfer->received++);
}

static void on_ended(const GError *error, void *data)
{
    struct transfer *transfer = data;
    assert_null(error);
    transfer->ended = true;
    packet_pipe_close(transfer->receiver);
}

static void late_receiver_holds_the_sender_back_and_loses_nothing(G_GNUC_UNUSED void **state)
{
    static const struct packet_pipe_events events = {on_packet, send_more, on_ended};
    uv_loop_t loop;
    int fds[2];
    assert_int_equal(uv_loop_init(&loop), 0);
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, fds), 0);
    struct transfer transfer = {0};
    transfer.sender = packet_pipe_open(&loop, fds[0], &events, &transfer);

    send_more(&transfer);
    for (int turn = 0; turn < 1000; turn++)
        uv_run(&loop, UV_RUN_NOWAIT);
    assert_in_range(transfer.sent, 2, TRANSFER_PACKETS / 2);

    transfer.receiver = packet_pipe_open(&loop, fds[1], &events, &transfer);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(transfer.received, TRANSFER_PACKETS);
    assert_true(transfer.ended);
    assert_int_equal(uv_loop_close(&loop), 0);
}

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packets_survive_any_cutting_of_the_stream),
        cmocka_unit_test(bad_header_fails_before_any_body_arrives),
        cmocka_unit_test(late_receiver_holds_the_sender_back_and_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
