exports.id=3723,exports.ids=[3723],exports.modules={63723:((P,b,d)=>{"use strict";d.r(b),d.d(b,{detectProject:()=>k});var o=d(76760),f=d(74976),y=d(95462),a=d(9631),R=d(60530),T=d.n(R);const c='"{{ dq_gate_measure_relations(results) }}"';function m(e,t){const s=/^macro-paths:\s*[[-] *["']?([\w-][\w/-]*)/m.exec(t)?.[1]??"macros";return{path:o.posix.join(o.posix.dirname(e),s,"dq_gate.sql"),text:T(),todo:t.includes("dq_gate_measure_relations")?void 0:`Add the hook ${c} to on-run-end in ${e}.`}}const p="profiles.yml",E=/env_var\(\s*['"](\w+)['"]\s*(?:,\s*['"]?([^'")]*))?/g;function $(e){const t=(0,f.fE)(e);return t?.includes("{{")?[...t.matchAll(E)][0]?.[2]:t}const v=e=>typeof e=="object"&&e!==null?Object.values(e).flatMap(v):[...String(e).matchAll(E)].flatMap(([,t,s])=>s===void 0&&t?t:[]);function F(e,t,s,{env:n,readFile:r}){const _=[e,...(0,a.R4)(s,(i,l)=>o.posix.basename(l)===p).map(i=>o.posix.dirname(i)),o.posix.join(e,".dbt"),".dbt",".github"],u=n.HOME??n.USERPROFILE,g=[n.DBT_ENGINE_PROFILES_DIR,n.DBT_PROFILES_DIR,u&&`${u}/.dbt`];for(const i of[..._,...g]){if(!i)continue;const l=(0,f.vw)((0,a.Co)(r(`${i}/${p}`))[t??""]);if(l.outputs)return{directory:_.includes(i)?i:void 0,defaultTarget:$(l.target),outputs:(0,f.vw)(l.outputs)}}}const j=/^(prod|production|prd)$/i,U=/^dbt *(?:[=>~]|$)/im,N=/pass|token|secret|key/i,x=e=>Object.keys(e?.outputs??{}),D=e=>x(e).find(t=>j.test(t));function w(e){const t=x(e),s=[...t.filter(n=>/^ci$/i.test(n)),...t.filter(n=>n===e?.defaultTarget),...t];return s.find(n=>!j.test(n))??s[0]}function W(e){const t=Object.entries((0,f.vw)(e)).filter(([s])=>N.test(s));return{...(0,a.cW)(v(e)),...Object.fromEntries(v(t).map(s=>[s,"unused"]))}}function B(e,t,s){const n=o.posix.join(e?.directory??t,"profiles.yml");return[e?.directory===void 0&&`Commit ${n}, with a CI target as its default and with credentials from env_var().`,!e&&'Add the dbt adapter to "pip install" in the workflow.',e?.directory!==void 0&&j.test(w(e)??"")&&`Add the target "ci" to ${n}, because pull requests must not build into production.`,s&&!(e?.directory&&D(e))&&`Add the target "prod" to ${n}. Until slim CI can defer to it, every run builds the whole project.`].filter(Boolean).join(" ")||void 0}function V(e,t,s,n){const r=o.posix.dirname(e),_=(0,a.Co)(s.get(e)),u=F(r,$(_.profile),s,n),g=u?.directory===void 0?void 0:u,i=$((0,f.vw)(u?.outputs[w(u)??""]).type),l=i&&/^\w+$/.test(i)?`dbt-${i}`:void 0,H=(0,a.R4)(s,(h,z)=>z.endsWith(".txt")&&U.test(h)).length>0,I=o.posix.relative(r,u?.directory??r),S=h=>(h===void 0?"":` --target ${(0,y.q)(h)}`)+(I&&` --profiles-dir ${(0,y.q)(I)}`),C=w(g),q=j.test(C??"")?"ci":C,A=["packages.yml","dependencies.yml"].some(h=>s.has(o.posix.join(r,h)))?["dbt deps"]:[],O=`SLIM_FLAGS${t>0?`_${t+1}`:""}`,L=D(g)??"prod",G={commands:[...A,`dbt parse${S(L)} --target-path target`,`echo "${O}=--select state:modified+ --defer --state $PWD/target" >>"$GITHUB_ENV"`],env:W(g?.outputs[L])},M=S(q)+(n.isSlim?` $${O}`:""),K=M+(n.isSlim?` \${${O}:+--favor-state}`:"");return{id:"dbt",title:r==="."?"dbt":`dbt in ${r}`,packages:["dbt-core",...l?[l]:[]],driverPackage:H?void 0:l,requirement:/^dbt(?![a-z\d])/im,buildsTables:!0,workingDirectory:r==="."?void 0:r,commands:[...A,`dbt build --exclude-resource-type test --exclude-resource-type unit_test${K}`,`dbt test${M}`],env:(0,a.cW)(v([_,g?.outputs[q??""]])),results:o.posix.join(r,$(_["target-path"])??"target","run_results.json"),invocation:{pattern:/\bdbt(?: +-\S+)* +(?:build|test)\b/,sourcePath:r,outputPattern:/--target-path[ =]["']?([^\s"']+)/,outputFileName:"run_results.json",hasDefaultOutput:!0},baseCommitStep:n.isSlim?G:void 0,macroFile:m(e,s.get(e)??""),todo:B(u,r,n.isSlim)}}const k=(e,t)=>(0,a.R4)(e,(s,n)=>o.posix.basename(n)==="dbt_project.yml").map((s,n)=>V(s,n,e,t))}),9631:((P,b,d)=>{"use strict";d.d(b,{Co:()=>R,Eq:()=>a,R4:()=>y,cW:()=>T});var o=d(33243),f=d(74976);const y=(c,m)=>[...c].filter(([p,E])=>m(E,p)).map(([p])=>p),a=(c="")=>/^[ \t]*type: *["']?(\w+)/m.exec(c)?.[1];function R(c=""){try{return(0,f.vw)((0,o.Hh)(c,{schema:o.OU.withTags(o.LJ),json:!0}))}catch{return{}}}const T=c=>Object.fromEntries(c.filter(m=>!/^(GITHUB_|RUNNER_|(CI|HOME|PATH|PWD|USER)$)/.test(m)).map(m=>[m,`\${{ secrets.${m} }}`]))}),60530:(P=>{P.exports=`{#
  dbt macros for dq-gate. Put this file in the project's macros directory, and add to dbt_project.yml:

    on-run-end: "{{ dq_gate_measure_relations(results) }}"
#}

{# The built-in tests, with each failing row counted instead of each distinct value. #}
{% test unique(model, column_name) %}
  {{ config(fail_calc='coalesce(sum(n_records), 0)') }}
  {{ adapter.dispatch('test_unique', 'dbt')(model, column_name) }}
{% endtest %}

{% test accepted_values(model, column_name, values, quote=True) %}
  {{ config(fail_calc='coalesce(sum(n_records), 0)') }}
  {{ adapter.dispatch('test_accepted_values', 'dbt')(model, column_name, values, quote) }}
{% endtest %}

{# Returns the row count and columns of a node's relation, or none if it has no relation or is excluded. #}
{% macro dq_gate_measure_node(node) %}
  {% set node_config = node.get('config') or {} %}
  {% set is_excluded = (node_config.get('meta') or node.get('meta') or {}).get('dq_gate_measure') == false %}
  {% if is_excluded or node_config.get('materialized') == 'ephemeral' %}
    {{ return(none) }}
  {% endif %}
  {% set identifier = node.get('identifier') or node.get('alias') %}
  {% set relation = adapter.get_relation(database=node.get('database'), schema=node.get('schema'), identifier=identifier) %}
  {% if not relation %}
    {{ return(none) }}
  {% endif %}
  {% set columns = [] %}
  {% for column in adapter.get_columns_in_relation(relation) %}
    {% do columns.append([column.name, column.dtype]) %}
  {% endfor %}
  {% set row_count = run_query('select count(*) as row_count from ' ~ relation).rows[0][0] %}
  {{ return({'rows': row_count | int, 'columns': columns}) }}
{% endmacro %}

{# Measures each model, seed, snapshot and source that the run built or tested. #}
{% macro dq_gate_measure_relations(results) %}
  {% if not execute %}
    {{ return('') }}
  {% endif %}
  {% set measurements = {} %}
  {% for result in results if result.status in ['success', 'pass', 'warn', 'fail'] %}
    {% set result_id = result.node.unique_id %}
    {% for node_id in (result.node.depends_on.nodes if result_id.startswith('test.') else [result_id]) %}
      {% set node = graph.nodes.get(node_id) or graph.sources.get(node_id) %}
      {% if node and node_id.split('.')[0] in ['model', 'seed', 'snapshot', 'source'] and node_id not in measurements %}
        {% do measurements.update({node_id: dq_gate_measure_node(node)}) %}
        {# dbt 1 writes adapter_response to run_results.json after this hook. #}
        {% if dbt_version.startswith('1.') %}
          {% do result.adapter_response.setdefault('dq_gate', {}).update({node_id: measurements[node_id]}) %}
        {% endif %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {% if dbt_version.startswith('1.') %}
    {{ return('') }}
  {% endif %}
  {# dbt 2 keeps only the hook's compiled SQL. With "/" escaped, no name can end the comment. #}
  {% set document = tojson({'invocation_id': invocation_id, 'relations': measurements}) %}
  {{ return('select 1 /* dq-gate ' ~ document | replace('/', '\\\\u002f') ~ ' */') }}
{% endmacro %}
`})};
