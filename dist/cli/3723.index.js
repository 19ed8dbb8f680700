exports.id=3723;exports.ids=[3723];exports.modules={3723:((__unused_webpack_module,__webpack_exports__,__webpack_require__)=>{"use strict";__webpack_require__.r(__webpack_exports__);__webpack_require__.d(__webpack_exports__,{detectProject:()=>detectProject});var external_node_path_=__webpack_require__(6760);var json=__webpack_require__(4976);var shell=__webpack_require__(5462);var project_files=__webpack_require__(9631);var dbt_macros=__webpack_require__(530);var dbt_macros_default=__webpack_require__.n(dbt_macros);;const HOOK='"{{ dq_gate_measure_relations(results) }}"';function createMacroFile(projectPath,projectText){const macroDirectory=/^macro-paths:\s*[[-] *["']?([\w-][\w/-]*)/m.exec(projectText)?.[1]??"macros";return{path:external_node_path_.posix.join(external_node_path_.posix.dirname(projectPath),macroDirectory,"dq_gate.sql"),text:dbt_macros_default(),todo:projectText.includes("dq_gate_measure_relations")?void 0:`Add the hook ${HOOK} to on-run-end in ${projectPath}.`}};const PROFILES_FILE="profiles.yml";const ENV_VAR_CALL=/env_var\(\s*['"](\w+)['"]\s*(?:,\s*['"]?([^'")]*))?/g;function resolveDefault(value){const text=(0,json.fE)(value);return text?.includes("{{")?[...text.matchAll(ENV_VAR_CALL)][0]?.[2]:text}const listRequiredVariables=value=>typeof value==="object"&&value!==null?Object.values(value).flatMap(listRequiredVariables):[...String(value).matchAll(ENV_VAR_CALL)].flatMap(([,name,fallback])=>fallback===void 0&&name?name:[]);function findProfile(projectDirectory,profileName,files,{env,readFile}){const repositoryDirectories=[projectDirectory,...(0,project_files.R4)(files,(_,path)=>external_node_path_.posix.basename(path)===PROFILES_FILE).map(path=>external_node_path_.posix.dirname(path)),external_node_path_.posix.join(projectDirectory,".dbt"),".dbt",".github"];const home=env.HOME??env.USERPROFILE;const userDirectories=[env.DBT_ENGINE_PROFILES_DIR,env.DBT_PROFILES_DIR,home&&`${home}/.dbt`];for(const directory of[...repositoryDirectories,...userDirectories]){if(!directory)continue;const profile=(0,json.vw)((0,project_files.Co)(readFile(`${directory}/${PROFILES_FILE}`))[profileName??""]);if(!profile.outputs)continue;return{directory:repositoryDirectories.includes(directory)?directory:void 0,defaultTarget:resolveDefault(profile.target),outputs:(0,json.vw)(profile.outputs)}}return void 0};const PRODUCTION_TARGET=/^(prod|production|prd)$/i;const DBT_2_REQUIREMENT=/^dbt *(?:[=>~]|$)/im;const CREDENTIAL_KEY=/pass|token|secret|key/i;const listTargets=profile=>Object.keys(profile?.outputs??{});const findProductionTarget=profile=>listTargets(profile).find(name=>PRODUCTION_TARGET.test(name));function selectTarget(profile){const names=listTargets(profile);const candidates=[...names.filter(name=>/^ci$/i.test(name)),...names.filter(name=>name===profile?.defaultTarget),...names];return candidates.find(name=>!PRODUCTION_TARGET.test(name))??candidates[0]}function createParseVariables(output){const entries=Object.entries((0,json.vw)(output)).filter(([key])=>CREDENTIAL_KEY.test(key));return{...(0,project_files.cW)(listRequiredVariables(output)),...Object.fromEntries(listRequiredVariables(entries).map(name=>[name,"unused"]))}}function describeProfileSetup(profile,directory,isSlim){const path=external_node_path_.posix.join(profile?.directory??directory,"profiles.yml");const instructions=[profile?.directory===void 0&&`Commit ${path}, with a CI target as its default and with credentials from env_var().`,!profile&&'Add the dbt adapter to "pip install" in the workflow.',profile?.directory!==void 0&&PRODUCTION_TARGET.test(selectTarget(profile)??"")&&`Add the target "ci" to ${path}, because pull requests must not build into production.`,isSlim&&!(profile?.directory&&findProductionTarget(profile))&&`Add the target "prod" to ${path}. Until slim CI can defer to it, every run builds the whole project.`];return instructions.filter(Boolean).join(" ")||void 0}function createStep(path,index,files,context){const directory=external_node_path_.posix.dirname(path);const project=(0,project_files.Co)(files.get(path));const profile=findProfile(directory,resolveDefault(project.profile),files,context);const committedProfile=profile?.directory===void 0?void 0:profile;const adapter=resolveDefault((0,json.vw)(profile?.outputs[selectTarget(profile)??""]).type);const driverPackage=adapter&&/^\w+$/.test(adapter)?`dbt-${adapter}`:void 0;const isVersion2=(0,project_files.R4)(files,(text,name)=>name.endsWith(".txt")&&DBT_2_REQUIREMENT.test(text)).length>0;const profilesDirectory=external_node_path_.posix.relative(directory,profile?.directory??directory);const formatFlags=target2=>(target2===void 0?"":` --target ${(0,shell.q)(target2)}`)+(profilesDirectory&&` --profiles-dir ${(0,shell.q)(profilesDirectory)}`);const selectedTarget=selectTarget(committedProfile);const target=PRODUCTION_TARGET.test(selectedTarget??"")?"ci":selectedTarget;const hasPackages=["packages.yml","dependencies.yml"].some(name=>files.has(external_node_path_.posix.join(directory,name)));const installCommands=hasPackages?["dbt deps"]:[];const slimVariable=`SLIM_FLAGS${index>0?`_${index+1}`:""}`;const productionTarget=findProductionTarget(committedProfile)??"prod";const baseCommitStep={commands:[...installCommands,`dbt parse${formatFlags(productionTarget)} --target-path target`,`echo "${slimVariable}=--select state:modified+ --defer --state $PWD/target" >>"$GITHUB_ENV"`],env:createParseVariables(committedProfile?.outputs[productionTarget])};const flags=formatFlags(target)+(context.isSlim?` $${slimVariable}`:"");const buildFlags=flags+(context.isSlim?` \${${slimVariable}:+--favor-state}`:"");return{id:"dbt",title:directory==="."?"dbt":`dbt in ${directory}`,packages:["dbt-core",...driverPackage?[driverPackage]:[]],driverPackage:isVersion2?void 0:driverPackage,requirement:/^dbt(?![a-z\d])/im,buildsTables:true,workingDirectory:directory==="."?void 0:directory,commands:[...installCommands,`dbt build --exclude-resource-type test --exclude-resource-type unit_test${buildFlags}`,`dbt test${flags}`],env:(0,project_files.cW)(listRequiredVariables([project,committedProfile?.outputs[target??""]])),results:external_node_path_.posix.join(directory,resolveDefault(project["target-path"])??"target","run_results.json"),invocation:{pattern:/\bdbt(?: +-\S+)* +(?:build|test)\b/,sourcePath:directory,outputPattern:/--target-path[ =]["']?([^\s"']+)/,outputFileName:"run_results.json",hasDefaultOutput:true},baseCommitStep:context.isSlim?baseCommitStep:void 0,macroFile:createMacroFile(path,files.get(path)??""),todo:describeProfileSetup(profile,directory,context.isSlim)}}const detectProject=(files,context)=>(0,project_files.R4)(files,(_,path)=>external_node_path_.posix.basename(path)==="dbt_project.yml").map((path,index)=>createStep(path,index,files,context))}),9631:((__unused_webpack_module,__webpack_exports__,__webpack_require__)=>{"use strict";__webpack_require__.d(__webpack_exports__,{Co:()=>parseYamlObject,Eq:()=>extractConnectionType,R4:()=>filterPaths,cW:()=>createSecretVariables});var js_yaml__WEBPACK_IMPORTED_MODULE_0__=__webpack_require__(3243);var _util_json_js__WEBPACK_IMPORTED_MODULE_1__=__webpack_require__(4976);const filterPaths=(files,predicate)=>[...files].filter(([path,text])=>predicate(text,path)).map(([path])=>path);const extractConnectionType=(text="")=>/^[ \t]*type: *["']?(\w+)/m.exec(text)?.[1];function parseYamlObject(text=""){try{return(0,_util_json_js__WEBPACK_IMPORTED_MODULE_1__.vw)((0,js_yaml__WEBPACK_IMPORTED_MODULE_0__.Hh)(text,{schema:js_yaml__WEBPACK_IMPORTED_MODULE_0__.OU.withTags(js_yaml__WEBPACK_IMPORTED_MODULE_0__.LJ),json:true}))}catch{return{}}}const createSecretVariables=names=>Object.fromEntries(names.filter(name=>!/^(GITHUB_|RUNNER_|(CI|HOME|PATH|PWD|USER)$)/.test(name)).map(name=>[name,`\${{ secrets.${name} }}`]))}),530:(module=>{module.exports=`{#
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
`})};;
