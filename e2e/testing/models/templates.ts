/**
 * An Ollama template for SmolLM2 that can call tools, which the model's own cannot. It gives only each tool's name and
 * required parameters: in full, an agent's tools alone would fill the model's window of 8,192 tokens.
 * `opening` is put in the model's mouth at the start of each reply. Without `instructions`, the model is spared
 * reading the agent's, which takes minutes on a busy processor.
 */
export function toolTemplate({ opening = "", instructions = true } = {}): string {
  return `TEMPLATE """<|im_start|>system
${instructions ? "{{ .System }}" : ""}{{ if .Tools }}

You have access to the following tools:
<tools>
{{ range .Tools }}{"name": "{{ .Function.Name }}", "arguments": { {{- range $i, $name := .Function.Parameters.Required }}{{ if $i }}, {{ end }}"{{ $name }}": "..."{{ end }}}}
{{ end }}</tools>

To act, call a tool, in exactly this format and with no other text:
<tool_call>{"name": "tool_name", "arguments": {"parameter": "value"}}</tool_call>{{ end }}<|im_end|>
{{ range .Messages }}{{ if eq .Role "tool" }}<|im_start|>user
<tool_response>{{ .Content }}</tool_response>
That was the tool's result. If the job is done, say what you did in one short sentence.<|im_end|>
{{ else if ne .Role "system" }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if .ToolCalls }}<tool_call>{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}{{ end }}</tool_call>{{ end }}<|im_end|>
{{ end }}{{ end }}<|im_start|>assistant
${opening}"""`;
}
