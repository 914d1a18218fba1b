import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from bdra_db import (
    StoreError,
    UnavailableError,
    jobs,
    pieces,
    results,
    rounds,
    status,
    tasks,
    workers,
)
from bdra_db.comparisons import Comparison, ComparisonStore
from bdra_db.database import Database
from bdra_db.jobs import NewJob
from bdra_db.schema import FINAL_ROUND, metadata
from bdra_db.tasks import Completion, NewTask

LONG, OVER = 60, -1


def new_job(name="a", n=3, series="s", owner="ada", needs=None):
    def missing(stored):
        todo = sorted(set(range(n)) - stored(series))
        return [NewTask("k", f"{name}{i}", {"series": series, "i": i}, needs or {}) for i in todo]

    data = {f"data of {series}": lambda: b"rows"}
    return NewJob(name, "sweep", owner, {"n": n, "series": series}, missing, [(series, n)], data)


def completion(claim, error=0.5):
    numbers = ("n_train", "n_test", "n_features", "preprocess_seconds", "train_seconds")
    row = dict.fromkeys(numbers, 1) | dict.fromkeys(("backend", "device", "version"), "x")
    row |= {"series": claim.spec["series"], "iteration": claim.spec["i"], "error": error}
    return Completion(
        [row | {"diverged": False, "measures": {}, "predictions": b"", "scores": b""}]
    )


def finish(db, job):
    while claim := tasks.claim_next(db, job.id, "w", LONG):
        assert tasks.save(db, claim, completion(claim))


def counts(db, job):
    return {state: n for state, n in status.progress(db, job.id).tasks.items() if n}


def errors(db, series="s"):
    return [error for (error,) in results.read(db, series, 100, ["error"])]


def at_once(call, n=8):
    with ThreadPoolExecutor(n) as threads:
        return list(threads.map(lambda _: call(), range(n)))


def test_of_many_claims_of_a_task_one_succeeds(db):
    jobs.submit(db, new_job(n=1))
    assert sum(claim is not None for claim in at_once(lambda: tasks.claim(db, 1, "w", LONG))) == 1


def test_workers_that_race_store_every_result_once(db):
    job = jobs.submit(db, new_job(n=40))
    at_once(lambda: finish(db, job))
    assert counts(db, job) == {"done": 40}
    assert jobs.stored(db, "s") == set(range(40))


def test_the_same_job_submitted_at_once_has_its_tasks_once(db):
    job, *_ = at_once(lambda: jobs.submit(db, new_job()))
    assert counts(db, job) == {"waiting": 3}


def test_a_worker_that_was_given_up_for_dead_can_change_nothing(db):
    job = jobs.submit(db, new_job(n=1))
    stale = tasks.claim_next(db, job.id, "frozen", OVER)
    assert tasks.expire_leases(db) == 1
    fresh = tasks.claim_next(db, job.id, "awake", LONG)

    assert not tasks.renew(db, stale, LONG)
    assert not tasks.save(db, stale, completion(stale, 0.9))
    tasks.fail(db, stale, "late")
    tasks.hand_back(db, stale)

    assert tasks.save(db, fresh, completion(fresh, 0.1))
    assert errors(db) == [0.1]


def test_a_renewed_lease_does_not_expire_and_carries_progress(db):
    job = jobs.submit(db, new_job(n=1))
    assert tasks.renew(db, tasks.claim_next(db, job.id, "w", OVER), LONG, 0.25)
    assert tasks.expire_leases(db) == 0
    assert status.progress(db, job.id).seconds_left == 0.75


def test_a_save_is_all_or_nothing(db):
    job = jobs.submit(db, new_job(n=1))
    claim = tasks.claim_next(db, job.id, "w", LONG)
    [good] = completion(claim).results
    with pytest.raises(sa.exc.IntegrityError):
        tasks.save(db, claim, Completion([good, good | {"iteration": 1, "error": None}]))
    assert (errors(db), counts(db, job)) == ([], {"running": 1})


def test_failures_are_capped_and_keep_their_cause_until_a_retry(db):
    job = jobs.submit(db, new_job(n=1))
    while claim := tasks.claim_next(db, job.id, "w", LONG):
        tasks.fail(db, claim, f"try {claim.attempt}\0\ud800")
    [failure] = status.failures(db, job.id)
    assert (failure.failures, failure.final, failure.cause) == (3, True, "try 3?")

    jobs.submit(db, new_job(n=1))
    finish(db, job)
    assert (counts(db, job), status.failures(db, job.id)) == ({"done": 1}, [])


def test_handing_back_and_outages_cost_no_attempt(db):
    job = jobs.submit(db, new_job(n=1))
    for _ in range(tasks.MAX_FAILURES):
        tasks.hand_back(db, tasks.claim_next(db, job.id, "w", LONG))
        tasks.claim_next(db, job.id, "w", OVER)
        assert tasks.expire_leases(db, blameless_before=tasks.time_and_activity(db)[0]) == 1
    assert (counts(db, job), status.failures(db, job.id)) == ({"waiting": 1}, [])


def test_a_new_plan_computes_only_what_is_missing(db):
    finish(db, jobs.submit(db, new_job(n=3)))
    job = jobs.submit(db, new_job(n=5))
    [found] = status.status(db, job.id)
    assert (found.results, found.expected, counts(db, job)) == (3, 5, {"waiting": 2})


def test_saving_a_key_that_exists_changes_nothing(db):
    first, second = (jobs.submit(db, new_job(name, n=1)) for name in "ab")
    for job, error in ((first, 0.1), (second, 0.2)):
        claim = tasks.claim_next(db, job.id, "w", LONG)
        assert tasks.save(db, claim, completion(claim, error))
    assert errors(db) == [0.1]


def test_someone_elses_name_is_replaced_only_on_request(db):
    jobs.submit(db, new_job())
    with pytest.raises(StoreError, match=r"belongs to ada.*--replace"):
        jobs.submit(db, new_job(n=4, owner="bo"))
    assert jobs.submit(db, new_job(n=4, owner="bo"), replace=True).owner == "bo"


def test_cancelling_touches_one_job_and_fences_its_workers(db):
    one, other = (jobs.submit(db, new_job(name)) for name in "ab")
    claim = tasks.claim_next(db, one.id, "w", LONG)
    assert jobs.cancel(db, one.id) == 3
    assert not tasks.renew(db, claim, LONG)
    assert (counts(db, one), counts(db, other)) == ({"cancelled": 3}, {"waiting": 3})


def test_deleting_frees_what_no_other_job_uses(db):
    made = [jobs.submit(db, new_job(*about)) for about in (("a", 2), ("b", 2), ("c", 2, "t"))]
    for job in made:
        finish(db, job)
    assert [jobs.delete(db, job.id) for job in (made[0], made[2])] == [0, 2]
    assert (len(errors(db)), errors(db, "t"), jobs.data(db, "data of s")) == (2, [], b"rows")
    with pytest.raises(sa.exc.NoResultFound):
        jobs.data(db, "data of t")


def test_the_window_is_bounded_and_a_small_job_gets_the_next_place(db):
    jobs.submit(db, new_job("large", 50))
    first, _ = workers.fill_queue(db, "q", 2, lambda _: True, LONG)
    assert workers.fill_queue(db, "q", 2, lambda _: True, LONG) == []
    jobs.submit(db, new_job("small", 1, "t"))
    tasks.claim(db, first[0], "w", LONG)
    assert [label for _, label in workers.fill_queue(db, "q", 2, lambda _: True, LONG)] == [
        "small0"
    ]


def test_a_queue_gets_only_what_it_accepts_and_gives_back_what_is_overdue(db):
    jobs.submit(db, new_job("old", 1, needs={"ann": "1"}))
    jobs.submit(db, new_job("new", 1, "t", needs={"ann": "2"}))
    sent = workers.fill_queue(db, "q", 9, lambda needs: needs["ann"] == "2", OVER)
    assert [label for _, label in sent] == ["new0"]
    assert (
        workers.overdue_queues(db),
        workers.take_back_overdue(db, "q"),
        workers.overdue_queues(db),
    ) == ({"q": 1}, 1, {})


def test_a_worker_is_live_for_a_lease(db):
    for name, lease in (("here", LONG), ("silent", OVER), ("left", LONG)):
        workers.announce(db, workers.Worker(name, 2, {"device": "cpu"}), lease)
    workers.withdraw(db, "left")
    assert workers.live(db) == [workers.Worker("here", 2, {"device": "cpu"})]


def test_a_round_is_begun_once_and_added_up_once_all_its_tasks_are_done(db):
    job = jobs.submit(db, NewJob("fit", "fit", "ada", {}))
    at_once(lambda: rounds.begin(db, job.id, 0, [NewTask("k", name, {}) for name in "xy"]))
    for _ in "xy":
        assert rounds.finish(db, job.id, 0, b"".join) is None
        claim = tasks.claim_next(db, job.id, "w", LONG)
        tasks.save(db, claim, Completion(output=claim.label.encode()))
    assert set(at_once(lambda: rounds.finish(db, job.id, 0, b"".join))) == {b"xy"}
    assert (rounds.total(db, job.id, 0), rounds.total(db, job.id, 1)) == (b"xy", None)


def test_a_held_task_wakes_when_the_others_are_done_and_not_while_one_has_failed(db):
    job = jobs.submit(
        db, NewJob("fit", "fit", "ada", {}, lambda _: [NewTask("k", "lead", {}, round=-1)])
    )
    lead = tasks.claim_next(db, job.id, "w", LONG)
    rounds.begin(db, job.id, 0, [NewTask("k", "shard", {})])
    tasks.save(db, lead, Completion(held=True))
    while claim := tasks.claim_next(db, job.id, "w", LONG):
        tasks.fail(db, claim, "no")
        rounds.wake(db)
    assert (counts(db, job), status.progress(db, job.id).active) == ({"failed": 1}, False)
    assert not tasks.time_and_activity(db)[1]

    jobs.submit(db, NewJob("fit", "fit", "ada", {}))
    tasks.save(db, tasks.claim_next(db, job.id, "w", LONG), Completion(output=b""))
    assert status.progress(db, job.id).active
    rounds.wake(db)
    tasks.save(db, tasks.claim_next(db, job.id, "w", LONG), Completion(output=b"model"))
    assert rounds.outcome(db, job.id) == b"model"


def test_data_in_pieces_comes_back_whole(db, monkeypatch):
    jobs.submit(db, new_job("whole", series="t"))
    monkeypatch.setattr(pieces, "PIECE_BYTES", 3)
    job = jobs.submit(db, new_job())
    assert jobs.data(db, "data of s") == b"rows"
    assert [each.size for each in status.status(db)] == [4, 4]
    jobs.delete(db, job.id)
    assert jobs.submit(db, new_job())


def stored_lengths(db):
    values = [
        c for t in metadata.tables.values() for c in t.c if isinstance(c.type, sa.LargeBinary)
    ]
    with db.read() as connection:
        return [n for c in values for n in connection.scalars(sa.select(sa.func.length(c))) if n]


@pytest.mark.parametrize("size", [0, 3, 4, 8, 9])
def test_every_value_is_stored_in_pieces_and_comes_back_whole(db, monkeypatch, size):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 4)
    value = bytes(range(size))
    new = [NewTask("k", "part", {"series": "s", "i": 0})] * 2
    new.append(NewTask("k", "model", {}, round=FINAL_ROUND))
    job = jobs.submit(db, NewJob("fit", "fit", "ada", {}, lambda _: new, [("s", 1)]))
    for scores in (value, b"of a later worker"):
        claim = tasks.claim_next(db, job.id, "w", LONG)
        row = completion(claim).results[0] | {"predictions": value[::-1], "scores": scores}
        assert tasks.save(db, claim, Completion([row], output=value))
    tasks.save(db, tasks.claim_next(db, job.id, "w", LONG), Completion(output=value))
    assert max(stored_lengths(db), default=0) <= 4

    assert rounds.finish(db, job.id, 0, b"".join) == rounds.total(db, job.id, 0) == 2 * value
    assert rounds.outcome(db, job.id) == value
    assert [*results.predictions(db, "s", 1)] == [(0, value[::-1], value)]
    assert max(stored_lengths(db), default=0) <= 4
    assert sum(stored_lengths(db)) == 5 * size, "The round's outputs are gone."
    assert status.status(db)[0].size == 4 * size + 200
    jobs.delete(db, job.id)
    assert not stored_lengths(db)


@pytest.mark.parametrize("server", ["postgres", "pooler"])
@pytest.mark.server
def test_a_process_that_freezes_in_a_transaction_loses_its_locks(request, server):
    url = request.getfixturevalue(server).new_database()
    frozen, other = Database(url, patience=0.1), Database(url)

    def freeze():
        with frozen.plan() as connection:
            with other.plan():  # It waits for the lock.
                pass
            connection.execute(sa.select(1))

    with pytest.raises((UnavailableError, sa.exc.InternalError)):
        freeze()
    with other.single() as connection:
        setting = connection.exec_driver_sql("SHOW idle_in_transaction_session_timeout")
        assert setting.scalar() == "0", "Another program's session would have it."


def test_a_disk_with_room_raises_no_warning_however_often_it_is_asked(db):
    assert [status.full_disk_warning(db) for _ in range(2)] == [None, None]


@pytest.mark.parametrize(
    "unlike", [NewTask("k", "long", {}, {"a": "1"}, 9), NewTask("k", "other needs", {}, {"a": "2"})]
)
def test_a_streak_takes_only_the_next_task_that_is_like_the_last(db, unlike):
    like = NewTask("k", "like", {}, {"a": "1"})
    jobs.submit(db, NewJob("other job", "k", "ada", {}, lambda _: [like]))
    job = jobs.submit(db, NewJob("a", "k", "ada", {}, lambda _: [like, like, unlike, like]))
    first = tasks.claim_next(db, job.id, "w", LONG)

    second = tasks.claim_like(db, first, "w", LONG)

    assert (second.id, second.job_id) == (first.id + 1, job.id)
    assert tasks.claim_like(db, second, "w", LONG) is None
    tasks.fail(db, second, "It may be this worker's fault.")
    assert tasks.claim_like(db, first, "w", LONG) is None


def test_results_by_column_are_the_rows_in_order_with_json_as_text(db, monkeypatch):
    job = jobs.submit(db, new_job(n=5))
    claims = [tasks.claim_next(db, job.id, "w", LONG) for _ in range(5)]
    for claim in claims[4], claims[1], claims[0]:
        tasks.save(db, claim, completion(claim, 0.1 + claim.spec["i"] / 3))
    monkeypatch.setattr(results, "_BATCH", 2)
    names = "iteration", "error", "epochs", "diverged", "measures"
    batches = results.read_by_column(db, "s", 5, names)
    assert [[*zip(*batch.values(), strict=True)] for batch in batches] == [
        [(0, 0.1, None, False, "{}"), (1, 0.1 + 1 / 3, None, False, "{}")],
        [(4, 0.1 + 4 / 3, None, False, "{}")],
    ]


def test_grouped_results_have_their_exact_numbers_and_their_documents_counted(db):
    job = jobs.submit(db, new_job(n=4))
    for i in range(4):
        claim = tasks.claim_next(db, job.id, "w", LONG)
        [row] = completion(claim, 0.1 + i / 3).results
        row |= {"device": "cuda" if i == 1 else "cpu", "diverged": i == 2}
        tasks.save(db, claim, Completion([row | ({"kept": ["a\nb"]} if i else {})]))
    numbers = "iteration", "error", "diverged"
    found = {"cpu": ([], Counter()), "cuda": ([], Counter())}
    for group in results.read_grouped(
        db, "s", 3, by=["device", "libraries"], numbers=numbers, documents=["kept"]
    ):
        rows, kept = found[group.key[0]]
        rows += group.numbers.T.tolist()
        kept.update(group.documents[0])
    assert found == {
        "cpu": ([[0, 0.1, 0], [2, 0.1 + 2 / 3, 1]], {"null": 1, '["a\\nb"]': 1}),
        "cuda": ([[1, 0.1 + 1 / 3, 0]], {'["a\\nb"]': 1}),
    }


def test_map_keeps_the_order_reads_little_ahead_and_passes_a_failure_on(db):
    job, taken = jobs.submit(db, new_job()), []

    def read(number):
        return status.progress(db, job.id).tasks["waiting"] // number

    def numbers():
        for number in (1, 2, 3, 4, 0, 5):
            taken.append(number)
            yield number

    found = db.map(read, numbers())
    assert next(found) == 3
    assert len(taken) == (1 if db.is_sqlite else 3)
    assert [next(found) for _ in range(3)] == [1, 1, 0]
    with pytest.raises(ZeroDivisionError):
        next(found)


def test_ctrl_c_does_not_wait_for_a_read_of_map_that_is_blocked(db):
    begun, freed, ended = threading.Event(), threading.Event(), []

    def read(blocks):
        if blocks:
            begun.wait()
            time.sleep(0.5)  # Python misses a signal that comes just as a thread starts to wait.
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            ended.append(freed.wait(60))

    def read_all():
        for _ in db.map(read, [False, True]):
            begun.set()

    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's & ignores it.
    try:
        with pytest.raises(KeyboardInterrupt):
            read_all()
        assert not ended
    finally:
        freed.set()
        signal.signal(signal.SIGINT, before)


def new_comparison(db, name="a", folder="here"):
    store = ComparisonStore(db, folder, "ada")
    assert store.add(Comparison(name, "upload", "a.csv", {"target": ["b"]}, expected=3))
    return store, store.get(name)


def test_a_comparison_is_a_job_before_and_after_its_sweep_is_planned(db):
    store, asked = new_comparison(db)
    [before] = status.status(db)
    assert (before.comparison, before.expected, before.progress.active) == (asked, 3, True)
    assert not store.add(asked)

    assert store.start(asked)
    finish(db, job := jobs.submit(db, new_job()))
    assert store.set_state(asked, "done")

    [after] = status.status(db)
    assert (job.id, after.comparison.state, after.progress.active) == (asked.job_id, "done", False)
    assert ComparisonStore(db, "another folder", "ada").all() == []


def test_a_cancelled_comparison_stays_so_though_its_sweep_is_planned_meanwhile(db):
    store, asked = new_comparison(db)
    store.start(asked)
    jobs.cancel(db, asked.job_id)
    job = jobs.submit(db, new_job())

    assert not store.set_state(asked, "done")
    store.withdraw_sweep("a")

    assert (store.get("a").state, counts(db, job)) == ("cancelled", {"cancelled": 3})


@pytest.mark.parametrize(("owner", "left"), [("ada", []), ("bo", ["a"])])
def test_a_deleted_comparison_takes_its_late_sweep_along_and_waits_to_be_forgotten(db, owner, left):
    store, asked = new_comparison(db)
    jobs.delete(db, asked.job_id)
    jobs.submit(db, new_job(owner=owner))

    store.withdraw_sweep("a")

    assert [each.name for each in status.status(db)] == left
    assert (store.all(), [each.name for each in store.deleted()]) == ([], ["a"])
    store.forget("a")
    assert store.deleted() == []
