import { toolOutput } from "@deskhand/protocol";
import { browserShop } from "./testing/browser-shop.ts";
import { expect } from "./testing/fixtures.ts";
import { expectWellLaidOut } from "./testing/layout.ts";
import { test } from "./testing/sites.ts";
import { TaskPage } from "./testing/task-page.ts";

/** A tool without its `browser_`, its input, and what its answer must hold. `failed` comes first if it must fail. */
type Call = [tool: string, input: object, ...expected: (string | RegExp)[]];

test("the agent's browser is fit for front-end work @long", async ({ startServer, sites, page }) => {
  test.setTimeout(900_000);
  const server = await startServer(sites.env);
  const held = { style: sites.secure("fonts"), script: sites.plain("scripts") };
  const project = await server.addProject({ upstream: server.upstream(browserShop(held)) });
  const task = await server.startTask("$ node server.js &", { project });
  await task.settled();

  async function turn(steps: string[]) {
    const { seq } = await task.say(steps.join("\n"), "queue");
    await task.entry((entry) => entry.seq > seq && entry.kind === "reply" && entry.text.includes("All called."));
    return (await task.thread()).filter((entry) => entry.seq > seq);
  }

  async function drive(...calls: Call[]): Promise<string[]> {
    const steps = calls.map(([tool, input]) => `@tool browser_${tool} ${JSON.stringify(input)}`);
    const entries = (await turn([...steps, "@say All called."])).filter((entry) => entry.kind === "tool");
    expect(entries).toHaveLength(calls.length);
    return entries.map((entry, index) => {
      const answer = `${entry.tool.status}\n${toolOutput(entry)}`;
      const expected = calls[index]?.slice(2) as (string | RegExp)[];
      expect.soft(entry.tool.status, steps[index]).toBe(expected[0] === "failed" ? "failed" : "completed");
      for (const part of expected) expect.soft(answer, steps[index]).toMatch(part);
      return answer;
    });
  }
  const says = (text: string): Call => ["read", { selector: "#out" }, `\n${text}`];
  const form: Call = ["open", { url: "localhost:3000/form.html" }, "Title: Order"];

  await test.step("a reference outlasts changes to its page, and no other page answers to it", async () => {
    const [, read = ""] = await drive(form, [
      "read",
      {},
      "# Order",
      "Since 2020 | 20",
      /"Pay" \S+ disabled/,
      '"Agree"',
    ]);
    const [deep, agree] = ["Deep", "Agree"].map((name) => new RegExp(`"${name}" \\[(ref=\\w+)`).exec(read)?.[1]);
    await drive(
      ["script", { script: "document.body.prepend(document.createElement('button')); 6 * 7" }, "42"],
      ["read", {}, `"Deep" [${deep}]`],
      ["click", { selector: deep }, 'Clicked button "Deep"'],
      says("Shadow"),
      ["click", { selector: agree }],
      ["type", { selector: "text=Signature", text: "Zoë" }, 'now holds "Zoë"'],
      ["read", {}, '"Agreed"'],
      ["open", { url: "reload" }],
      ["click", { selector: deep }, "failed", "no longer shown"],
    );
  });

  await test.step("a click happens or fails, and says what it hit", () =>
    drive(
      ["click", { selector: "text=Rows" }],
      ["click", { selector: "text=20" }, 'Clicked clickable "20"'],
      says("Rows 20"),
      ["click", { selector: "select" }, '["10","120","20"]'],
      ["click", { selector: "text=20" }, 'Clicked option "20"'],
      says("Size 20"),
      ["click", { selector: "text=Pay" }, "failed", "it is disabled"],
      ["click", { selector: "text=Under" }, "failed", "covered by i"],
      ["click", { selector: "button:has-text('Pay')" }, "failed", "not a selector"],
      ["click", { selector: "#help", action: "hover" }],
      ["read", { selector: "#tip" }, "Ask us"],
    ));

  await test.step("typing happens or fails, whatever the field", () =>
    drive(
      ["type", { selector: "text=Name", text: "Zoë 日本語" }, 'now holds "Zoë 日本語"'],
      ["press", { keys: "Ctrl+A x Escape" }, 'The focus is on textbox "Name"'],
      ["read", {}, 'value="x"', "Escaped"],
      ["script", { script: "document.hasFocus()" }, "true"],
      ["type", { selector: "select", text: "120" }],
      says("Size 120"),
      ["type", { selector: "select", text: "7" }, "failed", "its options are"],
      ["type", { selector: "text=Day", text: "2031-02-03" }],
      says("Day 2031-02-03"),
      ["type", { selector: "h1", text: "Tea" }, "failed", "takes no text"],
      ["type", { selector: "#file", text: "Zoë's notes.txt" }],
      says("File Hello"),
      ["type", { selector: "#file", text: "/tmp/none" }, "failed", "There is no file"],
      ["click", { selector: "#file" }, "use browser_upload"],
      ["upload", { selector: "text=Attach", paths: ["prices.csv"] }],
      says("Attached prices.csv"),
    ));

  await test.step("errors and failed requests come with the action that caused them", () =>
    drive(
      [
        "click",
        { selector: "text=Break" },
        /Uncaught error: TypeError.*form.html/,
        "No stock",
        "missing.json: status 404",
      ],
      ["console", {}, "Trying", "TypeError"],
      ["script", { script: "tea.brew()" }, "failed", "tea is not defined"],
    ));

  await test.step("dialogs, waiting and tabs", () =>
    drive(
      ["click", { selector: "text=Delete" }, "accepted: Delete it?"],
      says("Sure true"),
      ["click", { selector: "text=Delete", dialog: "dismiss" }],
      says("Sure false"),
      ["click", { selector: "text=Delete", dialog: "Cancel" }, "dismissed: Delete it?"],
      ["click", { selector: "text=Rename", dialog: "Oolong" }],
      says("Called Oolong"),
      ["click", { selector: "text=Brew" }],
      ["wait", { selector: "text=Brewed" }, "is shown"],
      ["wait", { selector: "h1", gone: true, seconds: 1 }, "failed", "still shown"],
      ["click", { selector: "text=Terms" }, "Title: Terms", "Tab: 2 of 2"],
      ["tabs", { show: 1 }, /1\. "Order".*\(shown\)/],
      ["tabs", { close: 2 }, /^completed\n1\. "Order"[^\n]*\s*$/],
      ["tabs", { show: 5 }, "failed", "no tab 5"],
    ));

  await test.step("what is no page gets an answer, and leaves no dialog", async () => {
    await drive(
      ["click", { selector: "text=Export" }, "Downloaded to /home/agent/Downloads/prices.csv"],
      ["open", { url: "localhost:3000/prices.xlsx" }, "Downloaded to /home/agent/Downloads/prices.xlsx"],
      ["open", { url: "prices.xlsx" }, /Downloaded to .*xlsx/],
      ["open", { url: "prices.csv" }, /Downloaded to .*csv/],
      ["open", { url: "./none.html" }, "failed", "no such file"],
      ["open", { url: "localhost:3999" }, "failed", "nothing listens there"],
      form,
      ["open", { url: "localhost:3000/tall.html" }],
      ["open", { url: "back" }, "Title: Order"],
      ["open", { url: "forward" }, "Title: Tall"],
      ["open", { url: "forward" }, "failed", "history ends"],
      ["open", { url: "frame.html", new_tab: true }, "Title: Terms", "Tab: 2 of 2"],
      ["script", { script: "document.hasFocus()" }, "true"],
      ["tabs", { close: 2 }, /"Tall".*shown/],
    );
    expect.soft(await task.sh("xdotool search --onlyvisible --class firefox | wc -l")).toBe("1\n");
  });

  await test.step("screenshots reach the model and the thread", async () => {
    await drive(
      ["open", { url: "tall.html" }],
      ["resize", { width: 1280, height: 800 }, "1280×800"],
      ["screenshot", {}, "1280×800"],
      ["screenshot", { selector: "h1" }, "300×80"],
      ["screenshot", { full_page: true }, /×2000, cut from \d+×3000/],
      ["resize", { width: 390, height: 844 }, "390×844"],
    );
    const seen = await turn(["@tool browser_screenshot {}", "@look", "@say All called."]);
    expect.soft(seen.map(({ text }) => text).join("\n")).toContain("390×844");
    await drive(["resize", {}, /viewport is (?!390)/]);
    await server.signIn(page);
    await page.goto(`${server.url}/tasks/${task.id}`);
    const pictures = new TaskPage(page).thread.getByRole("img", { name: /^Screenshot .*-tall\.png$/ });
    await expect(pictures).toHaveCount(4);
    await expect(pictures.last()).toHaveJSProperty("naturalWidth", 390);
    await expectWellLaidOut(page, "screenshots", { axe: true });
    await pictures.last().click();
    await expect(page.getByRole("dialog").getByRole("img")).toBeVisible();
  });

  await test.step("a page comes without what a held host would give, and whole once that is allowed", async () => {
    await drive(
      ["open", { url: "font.html" }, "Title: Fonts", `Held host: ${held.style}`, `Held host: ${held.script}`],
      ["read", {}, "# Fine teas", "The script ran"],
      ["open", { url: `http://${held.script}/` }, `Held host: ${held.script}`],
    );
    expect(sites.seen).toEqual([]);
    await server.json("net", "allow", task.id, held.style, held.script);
    await task.entry(({ text }) => text.includes("is now allowed"));
    await task.settled();
    await drive(["open", { url: "font.html" }]);
    expect(sites.seen).toEqual(expect.arrayContaining(["fonts/font.css", "scripts/a.js"]));
  });
});
