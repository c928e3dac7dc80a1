//! `evo fit loci`.

use serde_json::Value;

use crate::support::{Evo, close};

const SIZE: &str = "--population-size 500";
const VCF: &str =
    "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ta\tb\tc\n";

fn rate(result: &Value) -> &Value {
    &result["loci"][0]["rate"]
}

#[test]
fn the_example_gives_its_size_its_selected_loci_and_its_pictures() {
    let evo = Evo::new();
    evo.example("simulated-experiment.sync");
    let times = ["0,20,40,60"; 3].join(",");
    let result =
        evo.json(&format!("fit loci simulated-experiment.sync --times {times} --report page.html"));
    close(&result["population_size"], 600, 60.0);
    let loci = result["loci"].as_array().unwrap();
    let found = loci.iter().find(|locus| locus["name"] == "3L:2632133").unwrap();
    close(&found["rate"], 0.08, 0.03);
    close(&found["q_value"], 0, 0.001);
    assert_eq!(evo.read("page.html").matches("<figure").count(), 3);
}

#[test]
fn the_three_formats_agree() {
    let evo = Evo::new();
    evo.write("c.csv", "locus,time,count,depth\nx,0,10,50\nx,10,20,50\nx,20,35,50\n")
        .write("c.sync", "2L\t7\tg\t0:0:10:40:3:0\t0:0:20:30:0:0\t0:0:35:15:0:1\r\n")
        .write(
            "c.vcf",
            format!("{VCF}2L\t7\t.\tG\tC\t.\t.\t.\tGT:AD\t./.:40,10\t./.:30,20\t./.:15,35\n\n"),
        )
        .write("ages.csv", "sample,age\nc,0\na,200\nb,100\n");
    let long = evo.json(&format!("fit loci c.csv {SIZE}"));
    close(rate(&long), 0.11, 0.01);
    assert_eq!(rate(&evo.json(&format!("fit loci c.sync --times 0,10,20 {SIZE}"))), rate(&long));
    let vcf = evo
        .json(&format!("fit loci c.vcf --sample-times ages.csv --ago --generation-time 10 {SIZE}"));
    close(rate(&vcf), rate(&long).as_f64().unwrap() / 10.0, 1e-9);
    assert_eq!(vcf["loci"][0]["name"], "2L:7");
}

#[test]
fn replicates_share_a_start_that_stands_once() {
    let evo = Evo::new();
    evo.write("c.csv", "locus,group,time,count,depth\nx,base,0,10,50\nx,a,9,20,50\nx,b,9,25,50\n")
        .write("c.sync", "2L\t7\tT\t10:40:0:0:0:0\t20:30:0:0:0:0\t25:25:0:0:0:0\n");
    let sync = format!("fit loci c.sync --times 0,9,9 {SIZE}");
    assert!(evo.text(&sync).contains("2 replicates, from one shared start"));
    assert_eq!(rate(&evo.json(&sync)), rate(&evo.json(&format!("fit loci c.csv {SIZE}"))));
}

#[test]
fn a_pool_widens_the_interval() {
    let evo = Evo::new();
    evo.write("c.csv", "locus,time,count,depth\nx,0,100,500\nx,5,200,500\n");
    let [direct, pooled] = ["", "--pool-size 50"].map(|option| {
        let result = evo.json(&format!("fit loci c.csv {SIZE} {option}"));
        rate(&result).as_f64().unwrap() - result["loci"][0]["interval"][0].as_f64().unwrap()
    });
    assert!(pooled > 1.5 * direct, "{pooled} {direct}");
}

#[test]
fn what_is_left_out_or_merged_is_told() {
    let evo = Evo::new();
    evo.write("c.vcf", format!("{VCF}1\t7\trs1\tG\tC,T\t.\t.\t.\tGT\t0/2\t1|1\t0/1\n"))
        .write("times.csv", "sample,time\na,0\nb,10\n");
    let notes = evo.notes(&format!("fit loci c.vcf --sample-times times.csv {SIZE}"));
    assert!(notes.contains("line 3 has a third allele") && notes.contains("`c`"), "{notes}");
}

#[test]
fn bad_input_is_named_with_its_line() {
    let evo = Evo::new();
    evo.write("high.csv", "locus,time,count,depth\nx,0,1,5\nx,9,6,5\n")
        .write(
            "lines.csv",
            "locus,line,time,count,depth\nx,a,0,1,5\nx,a,9,2,5\nx,b,0,1,5\nx,b,9,3,5\n",
        )
        .write("c.sync", "2L\t7\tT\t1:4:0:0:0:0\t2:3:0:0:0:0\n2L\t8\tT\t1:4:0:0:0:0\t2:3\n")
        .write("c.vcf", format!("{VCF}1\t7\t.\tG\tC\t.\t.\t.\tGT\t0/0\t1/1\n"))
        .write("times.csv", "sample,time\na,0\nb,10\nc,20\n");
    evo.refuses("fit loci high.csv", &["line 3", "depth"]);
    evo.refuses("fit loci lines.csv", &["--group line"]);
    evo.refuses("fit loci lines.csv --group line", &["--population-size"]);
    evo.refuses("fit loci c.sync", &["--times"]);
    evo.refuses("fit loci c.sync --times 0,9", &["line 2", "`2:3`"]);
    evo.refuses("fit loci c.sync --times 0,9,18", &["line 1", "2 samples"]);
    evo.refuses("fit loci c.vcf", &["--sample-times"]);
    evo.refuses("fit loci c.vcf --sample-times times.csv", &["line 3", "3 samples"]);
}

#[test]
fn a_sync_file_may_have_quotes_and_any_line_ends() {
    let plain = "2L\t1\tA\t70:30:0:0:0:0\t50:50:0:0:0:0\n2L\t9\tA\t20:80:0:0:0:0\t25:75:0:0:0:0\n";
    let quoted = plain.lines().map(|line| format!("\"{}\"\r\n", line.replace('\t', "\"\t\"")));
    let fit = |text: String| {
        Evo::new().write("a.sync", text).json("fit loci a.sync --times 0,10 --population-size 200")
            ["loci"]
            .clone()
    };
    assert_eq!(
        [fit(plain.replace('\n', "\r")), fit(quoted.collect())],
        [fit(plain.into()), fit(plain.into())]
    );
}
