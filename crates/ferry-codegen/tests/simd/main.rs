//! The cpu device's SIMD code gives what its scalar code does, bit for bit.

mod control;
mod operations;
mod rig;

use rig::{Launch, Rig};

fn has_gangs(body: &str) -> bool {
    Rig::new(&format!("KERNEL {{ {body} }}"), false).for_gangs(32).is_some()
}

#[test]
fn items_that_could_wait_for_each_other_or_that_print_run_one_by_one() {
    assert!(has_gangs("for (int i = 0; i < n; i++) atomic_inc((global int *)out);"));
    assert!(!has_gangs("while (atomic_xchg((global int *)out, 1)) {} out[1]++; out[0] = 0;"));
    assert!(!has_gangs("while (*(volatile global ulong *)out != ID) {} out[0]++;"));
    assert!(!has_gangs(r#"printf("%d\n", (int)ID);"#));
    assert!(!has_gangs("if (ID == 3) return; barrier(CLK_LOCAL_MEM_FENCE);"));
    assert!(has_gangs("barrier(CLK_LOCAL_MEM_FENCE); if (ID == 3) return; out[ID] = 1;"));
}

#[test]
fn rows_that_part_at_a_barrier_are_named_as_without_gangs() {
    let rig = Rig::new("KERNEL { if (get_local_id(1) < 2) barrier(CLK_LOCAL_MEM_FENCE); }", false);
    let launch = Launch::new([24, 3], &[0]);
    let divergence = rig.run(&rig.for_gangs(24).unwrap(), &launch).unwrap_err();
    assert_eq!(divergence.0[1], ([0, 2, 0], None));
    assert_eq!(rig.run(&rig.single, &launch), Err(divergence));
}

#[test]
fn the_last_item_to_store_to_one_place_wins() {
    let source = "KERNEL { if (ID % 5 < 3) out[0] = ID; out[1 + ID / 7] = ID; }";
    let (rig, launch) = (Rig::new(source, false), Launch::new([32, 1], &[0]));
    assert_eq!(rig.compare(&launch).words[..3], [62, 6, 13]);
}

/// Half of a gang's indices are gigabytes from the others', and only the near ones are used.
#[test]
fn an_index_that_wraps_within_a_gang_is_not_taken_for_a_run() {
    for (ty, far) in [("int", "0x7ffffffbL"), ("uint", "0xfffffffbL")] {
        let source = format!(
            "KERNEL {{
                {ty} up = {far} + ID, down = {far} + 9 - ID;
                long back = ({ty})({far} + 5);
                if (ID >= 5) out[ID] = (in - back)[up];
                out[64 + ID] = up, out[128 + ID] = down;
                if ((long)up < (long)n + 9) out[192 + ID] = 1;
                if ((ulong)down * 4 >= (ulong)n << 32) out[256 + ID] = 1;
            }}"
        );
        let table: Vec<u64> = (100..200).collect();
        let result = Rig::new(&source, false).compare(&Launch::new([32, 1], &table));
        assert_eq!(result.words[4..7], [0, 100, 101]);
    }
}
