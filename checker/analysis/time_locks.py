def refuse_time_locks(solver, world):
    pass
