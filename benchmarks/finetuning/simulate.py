"""How often simulated curves are diagnosed rightly: python -m benchmarks.finetuning.simulate"""

from tests.finetuning.simulated import FAULTS, GAPS, parting, symptoms

SEEDS = range(1000, 1500)

if __name__ == "__main__":
    print(f"healthy: {sum(not symptoms(seed, None) for seed in SEEDS)} of {len(SEEDS)}")
    for fault in FAULTS:
        print(f"{fault}: {sum(fault in symptoms(seed, fault) for seed in SEEDS)}")
    for same in (True, False):
        for gap in (None, *GAPS):
            found = [parting(seed, gap, same) for seed in SEEDS]
            print(
                f"{'same' if same else 'other'} batches, gap {gap}: {found.count(gap)} right, "
                f"{found.count(None)} passed"
            )
