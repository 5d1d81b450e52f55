use super::rt::thread;
use super::rt::time::{Duration, Instant, SystemTime, UNIX_EPOCH};
use crate::panic_of;

const SHORT: Duration = Duration::from_millis(2);

behaviours! {
    fn sleep_lasts_at_least_as_long_as_asked() {
        let (start, wall) = (Instant::now(), SystemTime::now());
        thread::sleep(SHORT);
        assert!(start.elapsed() >= SHORT && wall.elapsed().unwrap() >= SHORT);
    }

    fn instants_saturate_or_refuse() {
        let now = Instant::now();
        let mut later = now - Duration::from_secs(86_400);
        later += Duration::from_secs(86_400) + SHORT;
        assert_eq!((later - now, now - later), (SHORT, Duration::ZERO));
        assert_eq!((now.checked_duration_since(later), now.checked_add(Duration::MAX)), (None, None));
    }

    fn an_overflow_names_its_clock() {
        let (now, wall) = (Instant::now(), SystemTime::now());
        assert_eq!(panic_of(|| now + Duration::MAX), "overflow when adding duration to instant");
        assert!(panic_of(|| now - Duration::MAX).ends_with("subtracting duration from instant"));
        assert!(panic_of(|| wall + Duration::MAX).ends_with("adding duration to `SystemTime`"));
        assert!(panic_of(|| wall - Duration::MAX).ends_with("subtracting duration from `SystemTime`"));
    }

    fn the_wall_clock_is_in_this_century() {
        let now = SystemTime::now();
        assert!(now.duration_since(UNIX_EPOCH).unwrap().as_secs() > 1_700_000_000);
        assert_eq!(now.duration_since(now + SHORT).unwrap_err().duration(), SHORT);
    }
}
