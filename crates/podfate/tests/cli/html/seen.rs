//! The page in a real browser. `UPDATE_PICTURE=1` writes the picture in the manual again.

use podfate_data::map;

use super::browser::Browser;
use super::{cluster, gpu_pod, job, node};
use crate::support::{Desk, enforcing, pod, repository};

const WIDE: (i64, i64) = (960, 800);
const NARROW: (i64, i64) = (320, 640);

#[test]
#[ignore = "needs Chromium"]
fn the_page_works_in_a_browser() {
    let mut browser = Browser::start();
    one_job_reads_well_on_any_screen(&mut browser);
    names_and_messages_stay_text(&mut browser);
    a_large_scan_is_filtered_by_keyboard(&mut browser);
}

fn one_job_reads_well_on_any_screen(browser: &mut Browser) {
    let desk = Desk::with(&[("c.yaml", &cluster()), ("pretrain.yaml", &job(3))]);
    browser.screen(WIDE, "light");
    browser.open(&desk.run("check pretrain.yaml --cluster c.yaml -o html").exits(1).out);
    assert_eq!(browser.ask("document.querySelector('.stop b').textContent"), "Scheduler");
    let length = |class: &str| format!("document.querySelector('rect.{class}').getBoundingClientRect().width");
    assert_eq!(browser.ask(&format!("Math.round(28 * {} / {})", length("used"), length("free"))).int(), 20);
    for (size, scheme) in [(NARROW, "light"), (WIDE, "dark"), (WIDE, "light")] {
        browser.screen(size, scheme);
        assert_fits(browser, size);
        let tops = browser.ask("new Set([...document.querySelectorAll('.way li')].map(it => it.offsetTop)).size");
        assert_eq!(tops.int(), if size == NARROW { 6 } else { 1 });
        let mut colour = |selector: &str, property: &str| {
            luminance(browser.ask(&format!("getComputedStyle(document.querySelector('{selector}')).{property}")).str())
        };
        assert_eq!(colour("body", "backgroundColor") < 0.1, scheme == "dark");
        for (text, ground) in
            [("h1", "body"), (".chip", ".chip"), (".stop em", ".card"), (".passed em", ".card"), ("cite", ".excerpt")]
        {
            let (a, b) = (colour(text, "color") + 0.05, colour(ground, "backgroundColor") + 0.05);
            assert!(a.max(b) / a.min(b) >= 4.5, "{text} is too faint in {scheme}");
        }
    }
    assert_eq!(browser.complaints(), [""; 0]);
    if std::env::var_os("UPDATE_PICTURE").is_some() {
        let height = browser.ask("document.body.offsetHeight").int();
        browser.screen((WIDE.0, height), "light");
        std::fs::write(repository().join("docs/page.png"), browser.picture()).unwrap();
    }
}

fn names_and_messages_stay_text(browser: &mut Browser) {
    let markup = format!(r#""></title></pre></script><img src=x.png><u>&amp;{}"#, "w".repeat(200));
    let odd = format!("'{markup}'");
    let pods = [
        pod(&format!("{odd}, namespace: {odd}"), "", ""),
        pod("b", &format!("schedulerName: {odd}, nodeSelector: {{a: {odd}}}, {odd}: 1,"), ""),
    ];
    let cluster = node("a", 1, 8, "")
        .replace("pool: a", &format!("pool: {odd}"))
        .replace("nvidia.com/gpu", &format!("'{markup}gpu'"));
    let desk = Desk::with(&[("c.yaml", &cluster), ("one.yaml", &pods[0]), ("both.yaml", &pods.join("---\n"))]);
    browser.screen(NARROW, "light");
    for file in ["one.yaml", "both.yaml"] {
        browser.open(&desk.run(&format!("check {file} --cluster c.yaml -o html")).exits(1).out);
        assert_eq!(browser.ask("document.querySelectorAll('img, u').length").int(), 0);
        for holder in ["h1, .row", ".holder h3", ".gauge code"] {
            let texts =
                browser.ask(&format!("[...document.querySelectorAll('{holder}')].map(it => it.textContent).join()"));
            assert!(texts.str().contains(&markup), "{holder}: {texts}");
        }
        assert_fits(browser, NARROW);
        assert_eq!(browser.complaints(), [""; 0]);
    }
    // Even markup that got in could neither run nor load.
    let page = desk.run("check one.yaml -o html").out;
    browser.open(&page.replace("<main>", "<main><script>window.ran = true</script><img src=x.png>"));
    assert!(browser.ask("window.ran").is_null());
    assert_eq!(browser.complaints().iter().filter(|it| it.contains("Content Security Policy")).count(), 2);
}

fn a_large_scan_is_filtered_by_keyboard(browser: &mut Browser) {
    let running = |it: usize| {
        let spec = ["nodeName: a-1, hostPID: true,", "nodeName: a-1,"][it % 2];
        gpu_pod(&format!("web-{it}-end"), spec, 0)
    };
    let cluster = enforcing("baseline") + &node("a", 1, 8, "") + &(0..5000).map(running).collect::<String>();
    let page = Desk::with(&[("c.yaml", &cluster)]).run("scan --cluster c.yaml -o html").exits(1).out;
    assert!(page.len() < 5000 * 1500, "{} bytes", page.len());
    browser.screen(WIDE, "light");
    browser.open(&page);
    assert_eq!((browser.ask("document.querySelectorAll('.row').length").int(), browser.shown(".row")), (5000, 20));
    browser.press("\t\t\td");
    assert_eq!(browser.ask("document.getElementById('found').value"), "2500 matches");
    assert_eq!(browser.shown(".group"), 1);
    browser.press(&"\t".repeat(11));
    browser.press("\r");
    assert_eq!(browser.shown(".row"), 210);
    browser.press("/podsec b-4242-");
    assert_eq!((browser.shown(".row"), browser.shown(".way")), (1, 0));
    browser.press("\t\t\t\r");
    assert_eq!(browser.shown(".way .stop"), 1);
    assert!(browser.ask("document.activeElement.textContent").str().contains("Pod default/web-4242-end"));
    assert_eq!(browser.complaints(), [""; 0]);

    let small = Desk::with(&[("c.yaml", &(0..30).map(running).collect::<String>())]);
    browser.call("Emulation.setScriptExecutionDisabled", map! { "value" => true });
    browser.open(&small.run("scan --cluster c.yaml -o html").out);
    assert_eq!((browser.shown(".row"), browser.shown("#filter")), (30, 0));
}

#[track_caller]
fn assert_fits(browser: &mut Browser, (width, _): (i64, i64)) {
    assert_eq!(browser.ask("document.documentElement.scrollWidth").int(), width);
}

/// Of `rgb(r, g, b)`, by WCAG 2.
fn luminance(colour: &str) -> f64 {
    let channels = colour.strip_prefix("rgb(").unwrap().trim_end_matches(')').split(", ");
    let linear = |it: f64| if it <= 0.04045 { it / 12.92 } else { ((it + 0.055) / 1.055).powf(2.4) };
    channels.zip([0.2126, 0.7152, 0.0722]).map(|(it, weight)| weight * linear(it.parse::<f64>().unwrap() / 255.0)).sum()
}
