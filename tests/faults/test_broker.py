from kombu import Connection

from intercoder.celery import app


def test_a_busy_worker_has_room_again_after_a_message_that_outlived_redis(redis_server):
    """With no room it would not read from Redis, so it would never find that it must reconnect."""
    options = app.conf.broker_transport_options
    with Connection(redis_server.url, transport_options=options) as connection:
        queue = connection.SimpleQueue("reports")
        queue.consumer.qos(prefetch_count=1)
        queue.put("job")
        message = queue.get_nowait()
        assert not queue.channel.qos.can_consume()
        redis_server.stop()
        try:
            message.ack()
            assert queue.channel.qos.can_consume()
        finally:
            redis_server.start()
