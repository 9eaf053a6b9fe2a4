#include "driver/session/trial.h"

struct worker_request plan_check_request(const struct plan *plan)
{
    bool every_op = plan->check_level == CHECK_EVERY_OP;
    return (struct worker_request){.order = ORDER_CHECK,
                                   .placement_only = plan->check_level == CHECK_PLACEMENT,
                                   .call_checker = every_op,
                                   .sweep_stride = every_op};
}

bool trial_run(const struct pairing *pairing, const struct trial *trial, struct session *session,
               struct error *error)
{
    bool opened = session_open(session, pairing, trial->hang_seconds, error);
    for (uint64_t replay = 1; opened && replay <= trial->replays; replay++) {
        bool special = replay == trial->replays && trial->last.order == ORDER_CHECK;
        if (!session_ask(session, special ? trial->last : trial->each))
            break;
    }
    /* Callers run as many replays again, so the worker's word is not enough. */
    if (session->failure.replay > trial->replays)
        session->failure.replay = trial->replays;
    session_close(session);
    return opened;
}
